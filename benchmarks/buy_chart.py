"""Draw the call by cash and loss count.

python benchmarks/buy_chart.py docs/images/buy-calls.png
"""

import sys

from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from pickset.buy.question import Match, Player
from pickset.buy.question.posed import pose
from pickset.buy.strategy.beliefs import believe
from pickset.buy.strategy.calls import CALLS
from pickset.buy.strategy.choice import choose, usual_plans
from pickset.buy.strategy.store import load_strategy

CASH = range(1400, 5001, 200)
ROWS = {f"Loss count {count}": Match(score=(3, 3), losses=count) for count in range(5)} | {
    "Pistol round lost": Match(score=(0, 1)),
    "Last of the half": Match(score=(5, 6)),
}
# The loss that led here paid at least this much.
USUAL = {"Loss count 2": CASH[3:], "Loss count 3": CASH[5:], "Loss count 4": CASH[8:], "Pistol round lost": CASH[3:9]}
STYLES = {
    "save": ("S", "#d9d9d9"),
    "half buy": ("H", "#cfe3f5"),
    "force": ("F", "#f7c873"),
    "full buy": ("B", "#7fbf8e"),
}

figure = Figure(figsize=(10, 7), layout="constrained")
for axes, side in zip(figure.subplots(2), ("T", "CT"), strict=True):
    for y, (title, match) in enumerate(ROWS.items()):
        for x, cash in enumerate(CASH):
            if cash not in USUAL.get(title, CASH):
                continue
            question = pose(side, [Player(cash)], [], match)
            belief = believe(strategy := load_strategy(question.catalogue), question.played)
            choice = choose(strategy, belief, usual_plans(strategy, belief))
            (letter, colour), near_tie = STYLES[CALLS[choice.call[0]]], choice.tied.sum() > 1
            axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=colour, edgecolor="#777777", linewidth=0.5))
            axes.text(
                x,
                y,
                letter.lower() if near_tie else letter,
                ha="center",
                va="center",
                weight="normal" if near_tie else "bold",
            )
    axes.set_xticks(range(len(CASH)), [f"{cash:,}" for cash in CASH], fontsize=8)
    axes.set_yticks(range(len(ROWS)), ROWS)
    axes.set(xlim=(-0.5, len(CASH) - 0.5), ylim=(len(ROWS) - 0.5, -0.5), title=f"As {side}")
axes.set_xlabel("The team's mean cash, with no gear in hand. A small letter is a near tie with another call.")
legend = [
    Patch(facecolor=colour, edgecolor="#777777", label=f"{letter}  {call}") for call, (letter, colour) in STYLES.items()
]
figure.legend(handles=legend, loc="outside upper center", ncols=4, frameon=False)
figure.savefig(sys.argv[1], dpi=110)
