"""The sceptic's table and the effect of each option: python benchmarks/mario_variants.py FOLDER [WORKERS]

Every agent trains on 1-1 for the same number of steps, with no early stop. The run can be stopped and started again.
"""

import sys
from pathlib import Path

from pickset.mario.evaluation import evaluate
from pickset.mario.trials import Trial, run_trials

STEPS = 1_536_000
# The sceptic's upper mark. Nothing is chosen by it.
# It keeps its last weights: validation actions would judge it unfairly.
ON_TEST = {"actions": "test", "ppo.validate_every": STEPS}
VARIANTS = {
    "default": {},
    "dqn": {"ppo": None},
    "entropy": {"learner.entropy": 0.02},
    "munchausen": {"learner.entropy": 0.02, "learner.munchausen": 0.9},
    "three-presses": {"presses": 3},
    "four-presses": {"presses": 4},
    "learned-descriptions": {"descriptions": "learned"},
    "combinations": {"hold_out": "combinations"},
    "on-test": ON_TEST,
    "on-test-combinations": ON_TEST | {"hold_out": "combinations"},
}
CONDITIONS = ({}, {"offer": 16}, {"offer": 8}, {"sticky": 0.25, "random_start": 30})


def row(name, *scores):
    print(f"| {name} | {' | '.join(f'{score.completion:.0%}' for score in scores)} |", flush=True)


def main(out, workers=None):
    out, fixed = Path(out), {"stop_at": [0, 0, 0]}
    trials = [Trial(name, changes=changes | fixed) for name, changes in VARIANTS.items()]
    assert not run_trials(out, trials, steps=STEPS, workers=workers and int(workers)).failures
    print("| Player | 64 | 16 | 8 | Sticky | Held-out combinations |\n|---|---|---|---|---|---|")
    for name, plain, combinations, policy in (
        ("Our agent", "default", "combinations", "agent"),
        ("Random", "default", "combinations", "random"),
        ("Nearest training action", "default", "combinations", "nearest-seen"),
        ("Trained on the test actions", "on-test", "on-test-combinations", "agent"),
    ):
        scores = [evaluate(out / plain, policy=policy, **options) for options in CONDITIONS]
        row(name, *scores, evaluate(out / combinations, policy=policy))
    print("\n| Option | 64 | 16 | 8 | Sticky |\n|---|---|---|---|---|")
    for name in list(VARIANTS)[1:7]:
        row(name, *(evaluate(out / name, **options) for options in CONDITIONS))


if __name__ == "__main__":
    main(*sys.argv[1:])
