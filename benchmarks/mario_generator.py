"""How many generated levels a search can finish, and what one costs to make. Arguments: the count, the first seed."""

import sys
import time
from collections import Counter

from pickset.mario.game.rom import load_rom
from pickset.mario.levels import generate
from pickset.mario.levels.search import can_finish
from pickset.nes.console import Console

count, first = map(int, [*sys.argv[1:], 1000, 0][:2] if len(sys.argv) != 2 else [sys.argv[1], 0])
cartridge = load_rom()
code = Console(cartridge).frame_code
generate(0).start(cartridge)
began = time.process_time()
levels = {seed: generate(seed) for seed in range(first, first + count)}
starts = {seed: level.start(cartridge) for seed, level in levels.items()}
print(f"{(time.process_time() - began) / count * 1000:.2f} ms to make and load a level")
failed = {seed: levels[seed].kind for seed, start in starts.items() if not can_finish(code, start)}
print(f"finished {count - len(failed)} of {count}, in {time.process_time() - began:.0f} s")
print("not finished:", *failed, dict(Counter(failed.values())))
