"""Copy trained agents into the package, in half precision: python benchmarks/mario_ship.py RUN_FOLDER...

A run that started from the agent that it replaces adds its metrics to that agent's, so the curve stays whole.
"""

import shutil
import sys
from pathlib import Path

import numpy as np

from pickset.mario.agents import store
from pickset.rl.agent import WEIGHTS
from pickset.runs.directory import MANIFEST, open_run

for folder in map(Path, sys.argv[1:]):
    mario, rows = store.load(folder), open_run(folder).metrics()
    target = open_run(store.find(agent=mario.settings.preset))
    if mario.settings.start_from == mario.settings.preset:
        earlier = target.metrics()
        rows = earlier + [row | {name: row[name] + earlier[-1][name] for name in ("steps", "seconds")} for row in rows]
    target.save_metrics(rows)
    shutil.copyfile(folder / MANIFEST, target.path / MANIFEST)
    mario.agent.save(target.path / WEIGHTS, np.float16)
