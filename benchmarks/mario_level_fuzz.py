"""Play levels of random bytes. The process must live, and every episode must end. The argument is how many."""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

from pickset.mario.game.life import OUTCOMES
from pickset.nes.layout import CRASHED

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from random_levels import play_out, random_starts

random, endings = np.random.default_rng(1), Counter()
for _ in range(int(sys.argv[1]) // 500):
    games = play_out(random_starts(500, random), random)
    endings.update("crashed the game" if game["console"][CRASHED] else OUTCOMES[game["outcome"]] for game in games)
print(dict(endings))
sys.exit(endings["playing"] > 0)
