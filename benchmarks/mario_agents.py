"""Score a shipped agent with test actions, alone and looking ahead, or draw both agents' learning curves.

python benchmarks/mario_agents.py zero-shot|all-levels|CURVES.png
"""

import sys
from pathlib import Path

from pickset.mario.agents import store
from pickset.mario.evaluation import evaluate
from pickset.runs.curves import draw_curves
from pickset.runs.directory import open_run

# Levels, and the episodes on each: alone, then looking ahead.
SETS = {
    store.ZERO_SHOT: (("all", 100, 0), ("generated:0..99", 10, 0), ("lost", 100, 3)),
    store.ALL_LEVELS: (("all", 100, 0), ("lost", 100, 0), ("game", 100, 20)),
}


def report(title, level, episodes, **options):
    score = evaluate(level=level, episodes=episodes, **options)
    (low, high), by_level = score.completion_interval, score.completion_by_level
    half = sum(share >= 0.5 for share in by_level.values())
    print(f"{title}, {level}: {score.completion:.1%} ({low:.1%} to {high:.1%}), {half} of {len(by_level)} at half")
    print(" ", score.endings, score.ended_in or (by_level if level == "all" else ""), flush=True)


if (asked := sys.argv[1]) in SETS:
    for level, alone, ahead in SETS[asked]:
        report("Alone", level, alone, agent=asked)
        if level == "all":
            report("Nearest training action", level, 10, agent=asked, policy="nearest-seen")
        if ahead:
            report("Looking ahead", level, ahead, agent=asked, look_ahead=True)
            report("The search alone", level, ahead, agent=asked, look_ahead=True, policy="random")
else:
    runs = {name: open_run(store.find(agent=name)).metrics() for name in store.AGENTS}
    draw_curves(Path(asked), runs, "steps", {"The real 32, with validation actions": ["completion"]})
