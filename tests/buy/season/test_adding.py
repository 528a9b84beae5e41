"""Adding under stress: killed, and by several processes at once."""

import multiprocessing
import signal
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from season_kill import add_until_killed, batch

from pickset.buy.season import Season


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_twenty_kills_lose_nothing_and_leave_no_half(tmp_path):
    season, context, torn = Season(tmp_path / "season.sqlite"), multiprocessing.get_context("forkserver"), 0
    context.set_forkserver_preload(["season_kill"])
    for kill in range(20):
        before, seeds = season.matches(), (2 * kill, 2 * kill + 1)
        process = context.Process(target=add_until_killed, args=(season.path, seeds, 2 + 3 * kill))
        process.start()
        process.join()
        torn += season.path.with_name("season.sqlite-journal").exists()
        assert (process.exitcode, season.matches()) == (-signal.SIGKILL, before)
        assert len(season.add_readings(batch(*seeds)).new) == 2
    assert season.table().height == 40 * 60 and torn > 10
    with closing(sqlite3.connect(season.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_several_at_once_add_each_match_once(tmp_path):
    season = Season(tmp_path / "season.sqlite")

    def add_and_read(seed):
        return len(season.add_readings(batch(seed, seed + 1)).new), season.table().height % 60

    with ThreadPoolExecutor(4) as pool:
        new, partial = zip(*pool.map(add_and_read, range(8)), strict=True)
    assert (sum(new), season.count(), any(partial)) == (9, 9, False)
