"""`ClassicMario-v0` against the real gym-super-mario-bros, on the same buttons: every step's reward, info and picture.

python benchmarks/mario_classic.py [LEVELS]   (needs nes-py; about three minutes for the default, `all,game`)
"""

import sys
from pathlib import Path

from pickset.mario.levels import parse_levels

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from classic_peer import record, side_by_side

levels, exact, frames, pictures = parse_levels(sys.argv[1] if sys.argv[1:] else "all,game"), 0, 0, 0
for level in levels:
    recording = record(level, 400) + "w" * 1000 if level == "game" else record(level, 70)
    difference, count = "the same", 0
    for count, (theirs, ours) in enumerate(side_by_side(level, recording)):
        if theirs[1:] != ours[1:]:
            keys = {key: (value, ours[4][key]) for key, value in theirs[4].items() if value != ours[4][key]}
            difference = f"then differs in {keys}"
            break
        pictures += count > 0 and (theirs[0] == ours[0]).all()
    exact, frames = exact + (difference == "the same"), frames + count
    end = f"{theirs[4]['world']}-{theirs[4]['stage']} at x={theirs[4]['x_pos']}" + ", flag" * theirs[4]["flag_get"]
    print(f"{level}: {count:,} frames to {end}: {difference}", flush=True)
print(f"{exact} of {len(levels)} recordings the same to their end; {frames:,} frames, {pictures:,} equal pictures")
