"""Levels of random bytes, and random play in them. benchmarks/mario_level_fuzz.py runs many more."""

import contextlib

import numpy as np

from pickset.errors import PicksetError
from pickset.mario.env import MarioVectorEnv
from pickset.mario.game.life import PLAYING
from pickset.mario.game.rom import load_rom
from pickset.mario.levels import generate
from pickset.mario.levels.level import Level
from pickset.nes.layout import CARTRIDGE_RAM, CARTRIDGE_RAM_SIZE

LONGEST_EPISODE = 401 * 24 // 4 * 3  # steps: the whole clock, and scenes in which it stands still


def random_starts(count, random):
    """Generated levels with from a few to all of their bytes changed, past every check of a level file."""
    cartridge, starts = load_rom(), []
    while len(starts) < count:
        level = generate(random.integers(10**9))
        with contextlib.suppress(PicksetError):
            header = random.bytes(2) if random.random() < 0.3 else level.area[:2]
            state = Level(level.kind, random.integers(1, 9), header + level.area[2:], level.enemies).start(cartridge)
            changed = random.random(CARTRIDGE_RAM_SIZE) < random.choice([0.02, 0.1, 0.5, 1])
            state[CARTRIDGE_RAM:][changed] = random.integers(256, size=changed.sum())
            starts.append(state)
    return np.stack(starts)


def play_out(starts, random):
    """How each game ends within LONGEST_EPISODE, mostly running and jumping to the right."""
    env = MarioVectorEnv(len(starts), observation="nearby+place", actions="complex", one_episode=True, threads=1)
    env.start_from(np.arange(len(starts)), starts)
    env.reset(seed=0)
    for step in range(LONGEST_EPISODE):
        if step % 4 == 0:
            slots = random.choice([3, 4, 4, 4, 3, 1, 6, 10], len(starts))
        if not (env.step(slots)[4]["outcome"] == PLAYING).any():
            break
    return env.peek()
