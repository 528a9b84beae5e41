"""Add made-up matches to a season, and be killed half way. A process of its own must be able to import this."""

import os
import signal

import polars as pl
from league import league_match

from pickset.buy.importers.files import Reading
from pickset.buy.season import Season
from pickset.buy.table import season_file


def batch(*seeds):
    return [("week.csv", Reading([pl.concat(league_match(away=f"Team {seed}", winners="ABBABA") for seed in seeds)]))]


def add_until_killed(path, seeds, statements):
    """Die at this statement, with pages already in the file, as they are in the midst of a commit."""
    begin = season_file._begin

    def count(_):
        nonlocal statements
        if (statements := statements - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)

    def begin_and_count(*arguments):
        database = begin(*arguments)
        database.executescript("PRAGMA cache_size = 1; PRAGMA cache_spill = 1")
        database.set_trace_callback(count)
        return database

    season_file._begin = begin_and_count
    Season(path).add_readings(batch(*seeds))
