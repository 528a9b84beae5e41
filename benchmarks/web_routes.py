"""Time each route of a real server on a small input and on one ten times the size.

    python benchmarks/web_routes.py

Times are medians. Memory is the peak of the server and its workers together during those calls, as Linux counts it.
"""

import itertools
import json
import random
import re
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from game_feed import TOKEN, buying_posts
from served import serving
from server_log import played_match

from pickset.buy.catalogue import NAMES

AGENT = Path(__file__).parents[1] / "tests/stored/mario-agent-1"


def add_run(folder, checks):
    shutil.copytree(AGENT, folder, dirs_exist_ok=True)
    rows = ({"steps": at, "seconds": at, "completion": 0.5, "reward": at, "score": at} for at in range(checks))
    (folder / "metrics.jsonl").write_text("\n".join(map(json.dumps, rows)))


def take_peak(server):
    """In megabytes, since the last call."""
    process, peak = psutil.Process(server.process.pid), 0
    for member in (process, *process.children()):
        peak += int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{member.pid}/status").read_text())[1])
        Path(f"/proc/{member.pid}/clear_refs").write_text("5")
    return peak * 1024 / 1e6


def main(server, runs):
    def timed(title, method, path, repeats=15, **request):
        times = []
        for _ in range(repeats):
            began = time.perf_counter()
            response = server.request(method, path, **request).raise_for_status()
            times.append(1000 * (time.perf_counter() - began))
        figures = f"{statistics.median(times):8.1f} ms {take_peak(server):5.0f} MB"
        print(f"{method:6} {path.replace(game, 'ID'):28} {title:38} {figures}")
        return response

    game = "none yet"
    for path in ("/", "/live", "/review", "/mario", "/static/app.css", "/api/live"):
        timed("", "GET", path)
    one = {"side": "T", "player": {"money": 4300}}
    ten = one | {"mates": [{"money": 9000, "have": "ak47,kevlar"}] * 4, "enemies": [{"money": 3000}] * 5, "round": 9}
    for path, (title, question) in itertools.product(("/api/advise", "/api/team"), (("1 player", one), ("10", ten))):
        timed(title, "POST", path, json=question)
    for title, observer in (("1 player", False), ("10", True)):
        timed(title, "POST", "/feed", json=next(buying_posts(random.Random(0), observer)))
    for count in (4, 40):
        timed(f"{count} items", "PATCH", "/api/loadout", json={"side": "T", "guns": dict.fromkeys(NAMES[:count], True)})

    timed("first call, which starts a worker", "POST", "/api/review/prepare", 1)
    logs = [played_match(24, first_account=100 * at).bytes() for at in range(1, 11)]
    for count in (1, 10):
        content = b"".join(logs[:count])
        timed(f"log of {count} x 24 rounds, {len(content) / 1e6:.1f} MB", "POST", "/api/season", 3, content=content)
    timed("24 rounds", "GET", "/api/review/1", 3)

    timed("first call, which starts a worker", "GET", "/api/mario", 1)
    for count in (32, 320):
        for at in range(count):
            add_run(runs / f"run-{at:03}", 30)
        timed(f"{count} runs", "GET", "/api/mario", 5)
    for checks in (30, 300):
        add_run(runs / "run-319", checks)
        timed(f"{checks} checks, of the 320th run", "GET", "/api/mario/curves", params={"run": "run-319"})
    timed("first call, with compiled code cached", "POST", "/api/mario/games", 1, json={})
    game = timed("", "POST", "/api/mario/games", 5, json={}).json()["game"]
    timed("", "POST", f"/api/mario/games/{game}/step", 100)
    for count in (6, 64):
        timed(f"{count} unseen actions", "POST", f"/api/mario/games/{game}/offer", json={"unseen": list(range(count))})
    timed("", "DELETE", f"/api/mario/games/{game}", 1)


if __name__ == "__main__":
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder, serving(folder, "--token", TOKEN, "--runs", folder) as client:
        client.get("/")
        print(f"Started in {time.perf_counter() - started:.1f} s")
        main(client, Path(folder))
