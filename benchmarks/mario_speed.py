"""Frames per second of both environments, beside stable-retro in the same run. About two minutes.

python benchmarks/mario_speed.py [--cpu]   (--cpu counts processor time and leaves out threads, for a busy machine)

All play random actions on the same levels, in turns, and the median turn counts. Ours includes observations, rewards,
info, offers and resets; stable-retro only emulates. Frames of scenes that ours skips (pipes, vines) are not counted.
No kernel was tuned on these levels.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np

from pickset.mario.env.sb3 import MarioVecEnv
from pickset.mario.game.actions import PRESSES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from classic_peer import make_real
from retro_peer import Peer

LEVELS, TURNS, SECONDS = ("2-1", "3-3", "4-2", "5-4", "7-2", "8-1"), 3, 0.2
REAL = "gym-super-mario-bros, 1 game"
BY_CPU = "--cpu" in sys.argv
clock, random = time.process_time if BY_CPU else time.perf_counter, np.random.default_rng(0)


def mario(level, games=64, observation="tiles", threads=1, instead=None):
    options = {"level": instead or level, "observation": observation, "threads": threads}
    return gymnasium.make_vec("pickset.mario:Mario-v0", games, **options)


def classic(level, observation="grey", **options):
    options = {"level": level, "observation": observation, "frame_skip": 4, "threads": 1} | options
    return gymnasium.make_vec("pickset.mario:ClassicMario-v0", 64, **options)


SETUPS = {
    "Mario-v0, tiles": mario,
    "Mario-v0, tiles, 2 threads": partial(mario, threads=2),
    "Mario-v0, tiles, 512 games": partial(mario, games=512),
    "Mario-v0, tiles, 512 games, 2 threads": partial(mario, games=512, threads=2),
    "Mario-v0, tiles, 1 game": partial(mario, games=1),
    "Mario-v0, tiles, generated levels": partial(mario, instead="generated:0..63"),
    "Mario-v0, tiles, Lost Levels": partial(mario, instead="lost"),
    "Mario-v0, tiles, the whole game": partial(mario, instead="game"),
    "Mario-v0, nearby": partial(mario, observation="nearby"),
    "Mario-v0, pixels": partial(mario, observation="pixels"),
    "Classic, tiles": partial(classic, observation="tiles"),
    "Classic, grey": classic,
    "Classic, grey, 2 threads": partial(classic, threads=2),
    "Classic, grey, stack of 4": partial(classic, frame_stack=4),
    "Classic, grey, same-step resets": partial(classic, autoreset_mode="SameStep"),
    "Classic, grey, MarioVecEnv": partial(MarioVecEnv, 64, observation="grey", frame_skip=4, threads=1),
    "Classic, RGB at every frame, 1 game": partial(gymnasium.make, "pickset.mario:ClassicMario-v0"),
}
if importlib.util.find_spec("nes_py"):
    SETUPS[REAL] = make_real
if BY_CPU:
    SETUPS = {name: make for name, make in SETUPS.items() if "threads" not in name}
START = "import gymnasium; e = gymnasium.make_vec('pickset.mario:Mario-v0', 64); e.reset(); e.step([0] * 64)"


def batch_speed(env):
    inner = getattr(env, "vector", env)
    choices = random.integers(inner.single_action_space.n, size=(257, env.num_envs))
    frames, steps, began = inner.games["frames"].sum(), 0, clock()
    while (seconds := clock() - began) < SECONDS:
        env.step(choices[steps % len(choices)])
        steps += 1
    return (inner.games["frames"].sum() - frames) / seconds


def single_speed(env):
    choices = random.choice(PRESSES if env.action_space.n == 256 else env.action_space.n, 1009).repeat(4).tolist()
    frames, began = 0, clock()
    while (seconds := clock() - began) < SECONDS:
        if env.step(choices[frames % len(choices)])[2]:
            env.reset()
        frames += 1
    return frames / seconds


def peer_speed(peer, level):
    peer.start(level)
    frames, began = 0, clock()
    while (seconds := clock() - began) < SECONDS:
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
    envs = [make(level=level) for make in SETUPS.values()]
    for env in envs:
        env.reset()
    timers = [partial(single_speed if isinstance(env, gymnasium.Env) else batch_speed, env) for env in envs]
    turns = [[peer_speed(peer, level), *(timer() for timer in timers)] for _ in range(TURNS)]
    for name, speed in zip(speeds, np.median(turns, axis=0), strict=True):
        speeds[name].append(speed)

print("| Set-up | Frames per second | Times stable-retro | On the worst level | Times gym-super-mario-bros |")
print("|---" * 5 + "|")
for name, measured in speeds.items():
    ratios, classic_ratios = (np.divide(measured, speeds.get(other, np.nan)) for other in ("stable-retro", REAL))
    cells = (f"{ratio:.{int(ratio < 20)}f}" for ratio in (ratios.mean(), ratios.min(), classic_ratios.mean()))
    print(f"| {name} | {np.mean(measured):,.0f} | {' | '.join(cells)} |")
for name in speeds:
    if (alone := name.removesuffix(", 2 threads")) != name:
        print(f"{name}: {np.divide(speeds[name], speeds[alone]).mean():.2f} times one thread")
if not BY_CPU:
    with tempfile.TemporaryDirectory() as cache:
        print(f"First start {start_seconds(cache):.1f} s, later start {start_seconds(cache):.1f} s")
