"""Time a season's list, review, scouting report and adding, as the season grows. Needs Linux.

    python benchmarks/season_speed.py rounds.csv [SIZE...]     # by default 1,000 and 10,000 matches

The season repeats the table's maps under other names, and the scouted team plays in a quarter of them. Each size gets
a real server, warmed up. Times are medians of seven requests; CPU time and peak memory are of server and worker.
"""

import datetime
import re
import statistics
import sys
import tempfile
import time
from itertools import batched
from pathlib import Path

import polars as pl
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from served import serving

from pickset.buy.importers.files import Reading
from pickset.buy.season import Season
from pickset.buy.table import read_table

REPEATS = 7


def disguised(maps, number):
    """Every copy of a map is played by another pair of teams, so that none repeats another."""
    copy, place = divmod(number, len(maps))
    home = "Red Foxes" if number % 4 == 0 else f"Home {number % 199}"
    team = pl.when(team="A").then(pl.lit(home)).otherwise(pl.lit(f"Away {copy % 211}"))
    return maps[place].with_columns(
        match=pl.lit(f"map {number}"),
        team_name=team,
        player=pl.format("{} {}", team, pl.col("player").rank("dense").over("team")),
        date=datetime.date(2026, 3, 1) + datetime.timedelta(days=number % 300),
    )


def measure(server, maps):
    def processes():
        return [process := psutil.Process(server.process.pid), *process.children()]

    def timed(title, request):
        request(REPEATS).raise_for_status()
        seconds, before = [], sum(sum(process.cpu_times()[:2]) for process in processes())
        for turn in range(REPEATS):
            began = time.perf_counter()
            request(turn).raise_for_status()
            seconds.append(time.perf_counter() - began)
        cpu = (sum(sum(process.cpu_times()[:2]) for process in processes()) - before) / REPEATS
        print(f"  {title:22} {1000 * statistics.median(seconds):7.1f} ms {1000 * cpu:7.1f} ms of CPU", flush=True)

    new = [disguised(maps, 0).with_columns(pl.col("match", "player") + f" new {at}") for at in range(REPEATS + 1)]
    added = []

    def add(turn):
        response = server.post("/api/season", content=new[turn].write_csv())
        added.append(response.json()["new"][0]["number"])
        return response

    timed("add a match", add)
    timed("list", lambda _: server.get("/api/season"))
    timed("list, searched", lambda _: server.get("/api/season", params={"search": "foxes nuke"}))
    timed("teams", lambda _: server.get("/api/season/teams"))
    timed(f"review, {new[0]['round'].max()} rounds", lambda turn: server.get(f"/api/review/{added[turn]}"))
    timed("scouting", lambda _: server.get("/api/scout", params={"team": "Red Foxes"}))
    peaks = (re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{one.pid}/status").read_text())[1] for one in processes())
    print(f"  peak memory {sum(map(int, peaks)) * 1024 / 1e6:.0f} MB")
    for number in added:
        server.delete(f"/api/season/{number}")


def main(table, sizes):
    maps = read_table(table).partition_by("match")
    with tempfile.TemporaryDirectory() as folder:
        season, stored = Season(Path(folder, "season.sqlite")), 0
        for size in (0, *sizes):
            began = time.process_time()
            for numbers in batched(range(stored, size), 500, strict=False):
                season.add_readings([("bulk", Reading([pl.concat(disguised(maps, number) for number in numbers)]))])
            stored, megabytes = size, season.path.stat().st_size / 1e6 if size else 0
            print(
                f"{season.count():,} matches, {megabytes:.0f} MB, filled in {time.process_time() - began:.0f} s of CPU"
            )
            with serving(folder) as server:
                measure(server, maps)
        began = time.process_time()
        print(f"Read as a table of {read_table(season).height:,} rows in {time.process_time() - began:.1f} s of CPU")


if __name__ == "__main__":
    main(sys.argv[1], [int(size) for size in sys.argv[2:]] or [1000, 10_000])
