"""Score the shipped model on a server log, whose purchases are recorded, and the ledger against that record.

python benchmarks/import_pro_log.py LOG
"""

import sys
from pathlib import Path

import polars as pl

from pickset.buy.evaluate import scored_rows, summarise
from pickset.buy.importers.bulk import read_matches
from pickset.buy.importers.log.reader import read_log
from pickset.buy.ledger import settle
from pickset.buy.records.account import Account

log = Path(sys.argv[1])
recorded = read_matches(log).table

for view in ("all", "own"):
    rows = scored_rows(recorded, None, split="all", view=view)
    result = summarise(rows)
    low, high = result.f1_interval
    print(f"view {view}: F1 {result.f1:.3f} ({low:.2f} to {high:.2f}) on {result.rows} rows")
print("baselines:", {name: round(f1, 3) for name, f1 in result.baselines.items()})

with log.open("rb") as file:
    plays = list(read_log(file))
for play in plays:
    for turn in play.turns:
        turn.payments = None
rebuilt = pl.concat(settle(plays, Account()))["bought"]
same = (rebuilt == recorded["bought"]).sum()
print(f"purchase lines hidden: {rebuilt.count()} of {len(rebuilt)} baskets rebuilt, {same} of them as recorded")
