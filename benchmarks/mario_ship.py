"""Copy trained agents into the package, in half precision: python benchmarks/mario_ship.py RUN_FOLDER..."""

import shutil
import sys
from pathlib import Path

import numpy as np

from pickset.mario.agents import store
from pickset.rl.agent import WEIGHTS
from pickset.runs.directory import MANIFEST

for folder in map(Path, sys.argv[1:]):
    mario = store.load(folder)
    generalist = mario.settings.preset in store.GENERALISTS
    target = store.SHIPPED / (mario.settings.preset if generalist else mario.settings.level)
    target.mkdir(parents=True, exist_ok=True)
    for name in (MANIFEST, "metrics.jsonl")[: 1 + generalist]:
        shutil.copyfile(folder / name, target / name)
    mario.agent.save(target / WEIGHTS, np.float16)
print(f"{sum(file.stat().st_size for file in store.SHIPPED.glob('*/*')) / 1e6:.1f} MB shipped")
