"""How long the game waits for an answer, and a player for advice, while the server is busy with other things.

    python benchmarks/web_live.py [--load mario upload] [--view player observer] [--posts 200]

A real server and Chromium. `mario` plays at game speed in a second tab, and `upload` reviews a match log again and
again, and sends 300 MB after every tenth. Each timed post changes the advice, and is followed at once by two
heartbeats, which arrive while the model is working. Advice counts as shown at the browser's first frame
after the page has changed.
"""

import argparse
import itertools
import random
import sys
import tempfile
import threading
import time
from pathlib import Path

import httpx
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from game_feed import TOKEN, buying_posts
from served import chromium, serving
from server_log import played_match

WATCH = """() => new MutationObserver(() => requestAnimationFrame(() => window.shown(Date.now())))
    .observe(document.getElementById("advice"), { childList: true })"""
KEEP_PLAYING = """() => setInterval(() => {
    const play = document.getElementById("play");
    if (play.textContent !== "Pause") play.click();
}, 100)"""


def upload_until(done, address, finished):
    log = played_match(24).bytes()
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        while not done.is_set():
            client.post("/api/season", content=log)
            finished.append(client.get("/api/review/1").is_success)
            if len(finished) % 10 == 0:  # as much to receive as a demo, though it is then refused
                client.post("/api/season", content=itertools.repeat(bytes(1_000_000), 300))


def time_posts(server, page, posts):
    answered, shown = [], []
    for post in posts:
        page.evaluate("() => { window.next = new Promise((resolve) => (window.shown = resolve)); }")
        sent = time.time()
        for _ in range(3):
            began = time.perf_counter()
            server.post("/feed", json=post).raise_for_status()
            answered.append(1000 * (time.perf_counter() - began))
        shown.append(page.evaluate("window.next") - 1000 * sent)
    return answered, shown


def summary(times):
    return "median {:5.1f}, 99th {:5.1f}, most {:5.1f} ms of {}".format(
        *np.percentile(times, [50, 99, 100]), len(times)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--load", nargs="*", choices=["mario", "upload"], default=["mario", "upload"])
    parser.add_argument("--view", nargs="+", choices=["player", "observer"], default=["player", "observer"])
    parser.add_argument("--posts", type=int, default=200)
    options, done, uploads, steps = parser.parse_args(), threading.Event(), [], []
    with tempfile.TemporaryDirectory() as folder, serving(folder, "--token", TOKEN) as server, chromium() as browser:
        uploading = threading.Thread(target=upload_until, args=(done, server.address, uploads))
        if "upload" in options.load:
            uploading.start()
        if "mario" in options.load:
            mario = browser.new_page()
            mario.goto(f"{server.address}/mario")
            mario.wait_for_selector("#offer .best", timeout=120_000)
            mario.evaluate(KEEP_PLAYING)
            mario.on("response", lambda response: response.url.endswith("/step") and steps.append(response.ok))
        page = browser.new_page()
        page.goto(f"{server.address}/live")
        page.wait_for_selector(".rest")
        page.evaluate(WATCH)
        began = time.monotonic()
        for view in options.view:
            posts = itertools.islice(buying_posts(random.Random(0), observer=view == "observer"), options.posts)
            answered, shown = time_posts(server, page, posts)
            print(f"{view:8}  feed: {summary(answered)}\n{'':8}  page: {summary(shown)}")
        seconds = time.monotonic() - began
        done.set()
        if uploading.is_alive():
            uploading.join()
        print(f"Meanwhile: {sum(uploads)} reviews, and Mario at {sum(steps) / seconds:.1f} actions a second (of 15).")


if __name__ == "__main__":
    main()
