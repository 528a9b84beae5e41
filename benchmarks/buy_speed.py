"""Time the shipped model: predictions for a table and for ten copies of it, warm advice, and a cold `buy advise`.

python benchmarks/buy_speed.py TABLE
"""

import resource
import statistics
import subprocess
import sys
import time
import timeit

import polars as pl

from pickset.buy.advise import advise
from pickset.buy.predict import predict
from pickset.buy.question import Match, Player
from pickset.buy.table import read_table
from pickset.buy.team import advise_team


def median_seconds(call, repeat):
    call()
    return statistics.median(timeit.repeat(call, number=1, repeat=repeat))


table = read_table(sys.argv[1])
command = [sys.executable, "-m", "pickset", "buy", "advise", "--side", "CT", "--money", "4300"]
print(f"cold advise: {median_seconds(lambda: subprocess.run(command, capture_output=True, check=True), 3):.2f} s")

history = table.filter(pl.col("match") == table["match"][0], pl.col("round") < 12)
ten = [Player(3500 + 400 * place, "kevlar", id=name) for place, name in enumerate(history["player"].unique().sort())]
late = Match(history=history)
questions = {
    "cash only": lambda: advise("CT", Player(4300)),
    "ten players and 11 rounds": lambda: advise("CT", ten[0], mates=ten[1:5], enemies=ten[5:10], match=late),
    "a team": lambda: advise_team("CT", [Player(cash) for cash in (9800, 2100, 5200, 4900, 3000)]),
    "a team and 11 rounds": lambda: advise_team("CT", ten[:5], match=late),
}
for name, ask in questions.items():
    print(f"warm advice, {name}: {1000 * median_seconds(ask, 50):.1f} ms")

for copies in (1, 10):
    large = pl.concat(table.with_columns(pl.col("match") + f"-{copy}") for copy in range(copies))
    start = time.perf_counter()
    rows = len(predict(large))
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"predict {rows:,} rows: {seconds:.1f} s, {rows / seconds:,.0f} rows/s, peak {peak:.0f} MB")
