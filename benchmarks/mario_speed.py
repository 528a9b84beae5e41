"""Frames per second of the vector environment, beside stable-retro in the same run.

Both play random actions on the same levels, in turns, and the median turn counts. Ours includes observations, rewards,
offers and resets; stable-retro only emulates. Frames of scenes that ours skips (pipes, vines) are not counted.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium
import numpy as np

from pickset.mario.game.actions import PRESSES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from retro_peer import Peer

LEVELS, TURNS, SECONDS = ("1-1", "1-2", "2-2", "4-1", "6-3", "8-4"), 3, 0.25
SETUPS = {
    "tiles": {"num_envs": 64, "observation": "tiles", "threads": 1},
    "pixels": {"num_envs": 64, "observation": "pixels", "threads": 1},
    "tiles, 2 threads": {"num_envs": 64, "observation": "tiles", "threads": 2},
    "pixels, 2 threads": {"num_envs": 64, "observation": "pixels", "threads": 2},
    "512 games": {"num_envs": 512, "observation": "tiles", "threads": 1},
    "512 games, 2 threads": {"num_envs": 512, "observation": "tiles", "threads": 2},
    "1 game": {"num_envs": 1, "observation": "tiles", "threads": 1},
}
START = "import gymnasium; e = gymnasium.make_vec('pickset.mario:Mario-v0', 64); e.reset(); e.step([0] * 64)"
random = np.random.default_rng(0)


def ours(env):
    choices = random.integers(64, size=(257, env.num_envs))
    frames, steps, began = env.unwrapped.games["frames"].sum(), 0, time.perf_counter()
    while (seconds := time.perf_counter() - began) < SECONDS:
        env.step(choices[steps % len(choices)])
        steps += 1
    return (env.unwrapped.games["frames"].sum() - frames) / seconds


def theirs(peer, level):
    peer.start(level)
    frames, began = 0, time.perf_counter()
    while (seconds := time.perf_counter() - began) < SECONDS:
        peer.step(PRESSES[random.integers(len(PRESSES))])
        peer.emulator.step()
        frames += 2
    return frames / seconds


def start_seconds(cache):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", START], env=os.environ | {"PICKSET_CACHE": cache}, check=True)
    return time.perf_counter() - began


peer, speeds = Peer(), {name: [] for name in ("stable-retro", *SETUPS)}
for level in LEVELS:
    envs = {name: gymnasium.make_vec("pickset.mario:Mario-v0", level=level, **setup) for name, setup in SETUPS.items()}
    for env in envs.values():
        env.reset(seed=0)
    turns = [[theirs(peer, level), *map(ours, envs.values())] for _ in range(TURNS)]
    for name, speed in zip(speeds, np.median(turns, axis=0), strict=True):
        speeds[name].append(speed)

print("| Set-up | Frames per second | Times stable-retro | On the worst level |\n|---|---|---|---|")
for name, measured in speeds.items():
    ratios = np.divide(measured, speeds["stable-retro"])
    print(f"| {name} | {np.mean(measured):,.0f} | {ratios.mean():.0f} | {ratios.min():.0f} |")
for two, one in (("tiles, 2 threads", "tiles"), ("pixels, 2 threads", "pixels"), ("512 games, 2 threads", "512 games")):
    print(f"{two}: {np.divide(speeds[two], speeds[one]).mean():.2f} times one thread")
with tempfile.TemporaryDirectory() as cache:
    print(f"First start {start_seconds(cache):.1f} s, later start {start_seconds(cache):.1f} s")
