"""How fast 1-1 is learned: python benchmarks/mario_learning.py FOLDER

Five seeds train for one minute through the command, and the first three go on to `--minutes 3`. Needs an idle machine.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

from pickset.mario.evaluation import evaluate

out = Path(sys.argv[1])
print("| Seed | `--minutes` | Seconds | Steps | Finished | 16 on offer | Sticky |\n|---|---|---|---|---|---|---|")
for minutes, seeds in ((1, 5), (3, 3)):
    for seed in range(seeds):
        folder, line = out / f"seed-{seed}", out / f"{minutes}-{seed}.txt"
        if not line.exists():
            command = f"pickset mario train --seed {seed} --minutes {minutes} --json --out".split()
            run = json.loads(
                subprocess.check_output([sys.executable, "-m", *command, folder], stderr=subprocess.DEVNULL)
            )
            conditions = ({}, {"offer": 16}, {"sticky": 0.25, "random_start": 30})
            shares = " | ".join(f"{evaluate(folder, **options).completion:.0%}" for options in conditions)
            line.write_text(f"| {seed} | {minutes} | {run['seconds']:.0f} | {run['steps'] / 1e6:.1f} M | {shares} |")
        print(line.read_text(), flush=True)
print(f"Peak memory {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB")
