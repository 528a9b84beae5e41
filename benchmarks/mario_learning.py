"""How well 1-1 is learned on five seeds, each with its own split of the actions. Needs an idle machine.

python benchmarks/mario_learning.py FOLDER [PRESET MINUTES]
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

from pickset.mario.evaluation import evaluate

out, preset, minutes = Path(sys.argv[1]), *(sys.argv[2:] or ("default", 1))
print("| Seed and split | Seconds | Steps | Finished | 16 on offer | Sticky |\n|---|---|---|---|---|---|")
for seed in range(5):
    folder = out / f"{preset}-{seed}"
    command = (
        f"pickset mario train --preset {preset} --seed {seed} --split-seed {seed} --minutes {minutes} --json --out"
    )
    run = json.loads(
        subprocess.check_output([sys.executable, "-m", *command.split(), folder], stderr=subprocess.DEVNULL)
    )
    conditions = ({}, {"offer": 16}, {"sticky": 0.25, "random_start": 30})
    shares = " | ".join(f"{evaluate(folder, **options).completion:.0%}" for options in conditions)
    print(f"| {seed} | {run['seconds']:.0f} | {run['steps'] / 1e6:.1f} M | {shares} |", flush=True)
print(f"Peak memory {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB")
