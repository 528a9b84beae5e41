"""Train without any row that shows one gun, then offer that gun on the test split, beside the shipped model.

python benchmarks/buy_new_gun.py TABLE RUN [GUN]
"""

import sys

import numpy as np

from pickset.buy.catalogue import INDEX
from pickset.buy.model.metrics import f1
from pickset.buy.model.store import load_model
from pickset.buy.predict import forecast
from pickset.buy.table.frames import as_table
from pickset.buy.table.rounds import to_rounds
from pickset.buy.train import train

table, run, gun = as_table(sys.argv[1]), sys.argv[2], sys.argv[3] if len(sys.argv) > 3 else "m4a1"
train(table, run, withhold=gun, quiet=True)
rounds = to_rounds(table.filter(split="test"))
rows = np.flatnonzero(rounds.scored)
bought = rounds.bought[rows, INDEX[gun]] > 0
print(f"{gun} was bought in {bought.sum()} of {len(rows)} rows")
for name, folder in (("shipped", None), ("withheld", run)):
    predicted = forecast(load_model(folder), rounds, rows)["predicted"]
    scores, chosen = f1(predicted, rounds.bought[rows]), predicted[:, INDEX[gun]] > 0
    print(
        f"{name}: F1 {scores.mean():.3f}, and {scores[bought].mean():.3f} in those rows; "
        f"predicted {chosen.sum()} times, {(chosen & bought).sum()} of them rightly"
    )
