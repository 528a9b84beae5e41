"""Train the model that pickset ships, and put it in the package, with the table's splits for `buy download`.

Its players are filed under no secret, so that it knows them on every computer. Give it only a table of pseudonyms.

python benchmarks/buy_ship.py TABLE RUN
"""

import resource
import shutil
import sys
import time
from dataclasses import replace

from pickset.buy.importers.benchmark import record_splits
from pickset.buy.model.profiles import Profiles
from pickset.buy.model.store import KIND, SHIPPED, WEIGHTS, load_model, save_model
from pickset.buy.table import read_table
from pickset.buy.table.rounds import to_rounds
from pickset.buy.train import train
from pickset.runs.directory import MANIFEST, open_run

STEPS = 1500

table, folder = read_table(sys.argv[1]), sys.argv[2]
if table["player"].str.contains(r"\d{6}|U:\d|STEAM_").any():
    sys.exit("The table holds what may be Steam ids. Replace them with pseudonyms.")
start = time.process_time()
training = train(table, folder, steps=STEPS)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
print(f"{training}: {time.process_time() - start:.0f} s of CPU, {peak:.0f} MB")

model = replace(load_model(folder), profiles=Profiles()).including(to_rounds(table.filter(split="train")))
record_splits(table)
shutil.copy(training.folder / MANIFEST, SHIPPED)
save_model(open_run(SHIPPED, KIND), model, metrics=open_run(folder).load(WEIGHTS)[1]["metrics"])
