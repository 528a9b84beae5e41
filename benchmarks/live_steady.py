"""Whether live advice holds still while it is followed, and whether a restart changes it.

    python benchmarks/live_steady.py [--halves 2] [--view player observer]

Simulated halves of 12 rounds, in which everyone in view buys as advised, one step at a time. Halfway through each
round's buying a new tracker is shown the same post. The time is the processor's, from a post to its advice.
"""

import argparse
import random
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from follower import Follower

from pickset.buy.records.plays import SLOT


def guns(team):
    return sorted(item for player in team.players for item in player.advice[0].items if SLOT[item] == "primary")


def play_half(observer, rng, counts, times):
    live = Follower(observer)
    for number in range(1, 13):
        steps, began = [], time.process_time()
        for teams in live.carry_out(rng):
            times.append((number, 1000 * (time.process_time() - began)))
            steps.append(teams)
            if len(steps) == (6 if observer else 3) and not any(team.bought_gifts for team in teams):
                fresh = live.restarted()
                for team, again in zip(teams, fresh.advisor.advise(fresh.see(0)), strict=True):
                    counts["restarts"] += 1
                    counts["with the same call"] += team.call == again.call
                    counts["with the same guns"] += guns(team) == guns(again)
            began = time.process_time()
        for told in zip(*steps, strict=True):
            first, last = ([player.advice[0].cash_left for player in told[step].players] for step in (0, -1))
            counts["that cost over $300 a player more than first advised"] += np.mean(first) - np.mean(last) > 300
            counts["buys"] += 1
            counts["whose call changed"] += len({team.call for team in told}) > 1
        live.game.go()
        live.see()
        winner = rng.choice(["T", "CT"])
        for seat in live.game.seats:
            if rng.random() < (0.45 if seat.side == winner else 0.9):
                seat.die()
        live.see(60)
        live.game.end(winner)
        live.see()
        live.game.freeze()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--halves", type=int, default=2)
    parser.add_argument("--view", nargs="+", choices=["player", "observer"], default=["player", "observer"])
    options = parser.parse_args()
    Follower().advice()  # loads the model
    for view in options.view:
        counts, times = Counter(), []
        for seed in range(options.halves):
            play_half(view == "observer", random.Random(seed), counts, times)
        late = np.percentile([spent for number, spent in times if number > 9], [50, 100])
        print(f"{view}: " + ", ".join(f"{count} {title}" for title, count in counts.items()))
        print("  rounds 10 to 12: median {:.0f} ms, most {:.0f} ms".format(*late))
