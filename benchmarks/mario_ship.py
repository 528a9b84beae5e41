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
    target = store.find(agent=mario.settings.preset)
    for name in (MANIFEST, "metrics.jsonl"):
        shutil.copyfile(folder / name, target / name)
    mario.agent.save(target / WEIGHTS, np.float16)
