"""Whether the server's memory grows with posts of the feed, or with Mario views that are opened and closed.

    python benchmarks/web_memory.py [feed] [mario]

It is the resident memory of the server and its workers together. The feed is an observer's, with a page waiting for
advice. A Mario view is a real page load in Chromium that is left while the game is playing.
"""

import itertools
import random
import sys
import tempfile
import threading
from pathlib import Path

import httpx
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from game_feed import TOKEN, buying_posts
from served import chromium, serving


def megabytes(server):
    process = psutil.Process(server.process.pid)
    return sum(member.memory_info().rss for member in [process, *process.children()]) / 1e6


def feed(server):
    versions, done = [None], threading.Event()

    def follow():
        with httpx.Client(base_url=server.address, timeout=60, trust_env=False) as page:
            while not done.is_set():
                versions.append(page.get("/api/live", params={"after": versions[-1] or 0}).json()["version"])

    (following := threading.Thread(target=follow)).start()
    posts = buying_posts(random.Random(0), observer=True)
    for count, post in enumerate(itertools.islice(posts, 10_000), 1):
        server.post("/feed", json=post).raise_for_status()
        if count in (1000, 2000, 4000, 6000, 8000, 10_000):
            print(f"{count:6,} posts: {megabytes(server):.1f} MB ({len(versions) - 1} pieces of advice)")
    done.set()
    server.post("/feed", json=next(posts))
    following.join()


def mario(server):
    with chromium() as browser:
        page = browser.new_page()
        for count in range(1, 101):
            page.goto(f"{server.address}/mario")
            page.wait_for_function("() => document.getElementById('steps').textContent > 0", timeout=120_000)
            if count in (1, 10, 25, 50, 75, 100):
                print(f"{count:6} views: {megabytes(server):.1f} MB")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("feed", "mario"):
        with tempfile.TemporaryDirectory() as folder, serving(folder, "--token", TOKEN) as client:
            {"feed": feed, "mario": mario}[name](client)
