"""The real gym-super-mario-bros beside `ClassicMario-v0`, on recorded buttons. The benchmarks use it too."""

import gymnasium
import numpy as np

from pickset.mario.env import ClassicMarioVectorEnv
from pickset.nes.layout import DOWN, LEFT, RIGHT, A, B

HOLD = 8  # frames for each letter of a recording
PADS = {"r": RIGHT | B, "j": RIGHT | A | B, "h": RIGHT | A, "w": RIGHT, "d": DOWN, "l": LEFT | A, ".": 0}
_TRIED = np.array(list("rrrjjjjhwdl."))


def pads_of(recording):
    return [PADS[letter] for letter in recording for _ in range(HOLD)]


def make_real(level):
    name = level.replace("lost", "2") if level.startswith("lost") else f"-{level}" * (level != "game")
    return gymnasium.make(f"gym_super_mario_bros:SuperMarioBros{name}-v0")


def record(level, rounds, seed=0, games=48):
    """Letters that get far: of many random stretches from one snapshot, keep the start of the best, and go on."""
    env, random = ClassicMarioVectorEnv(games, level, "all", "ram", HOLD, threads=1), np.random.default_rng(seed)
    env.reset(seed=0)
    snapshot, recording = env.dump_state(0), ""
    for _ in range(rounds):
        env.load_state(snapshot)
        tries, alive = random.choice(_TRIED, (6, games)).repeat(2, 0), np.ones(games, bool)
        for count, letters in enumerate(tries, 1):
            _, _, ended, _, info = env.step([PADS[letter] for letter in letters])
            if (won := alive & ended & info["flag_get"]).any():
                return recording + "".join(tries[:count, won.argmax()])
            alive &= ~info["death"] & (info["life"] >= 2)
        best = np.argmax(alive * (info["level"] * 1e4 + info["x_pos"] + info["y_pos"] / 2 + random.random(games) * 30))
        env.load_state(snapshot)
        for letter in tries[:4, best]:
            recording += letter
            if env.step([PADS[letter]] * games)[2][0]:
                return recording
        snapshot = env.dump_state(0)
    return recording


def side_by_side(level, recording):
    """Yield the real package's and our observation, reward, terminated, truncated and info, until either ends."""
    envs = make_real(level), gymnasium.make("pickset.mario:ClassicMario-v0", level=level, actions="all")
    yield [(picture, 0, False, False, info) for picture, info in (env.reset() for env in envs)]
    for pad in pads_of(recording):
        yield (steps := [env.step(pad) for env in envs])
        if any(step[2] for step in steps):
            return
