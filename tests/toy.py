"""A toy task with described actions: walk along a line to zero, with strides that differ between episodes."""

import gymnasium
import numpy as np

from pickset import rl

STRIDES = np.linspace(-1, 1, 101)[:, None]
SPLIT = rl.split_actions(len(STRIDES), held_out=0.2)


class Line(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-3, 3, (1,), np.float32)
    action_space = gymnasium.spaces.Box(-1, 1, (1,), np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.place = self.np_random.uniform(-2, 2, 1).astype(np.float32)
        return self.place, {}

    def step(self, action):
        self.place = np.clip(self.place + action, -3, 3)
        return self.place, -float(abs(self.place[0])), False, False, {"place": self.place[0]}


def line(part="train", count=16, **options):
    def make():
        return rl.ActionSet(gymnasium.wrappers.TimeLimit(Line(), 6), STRIDES, rows=SPLIT[part], offer=10)

    return gymnasium.vector.SyncVectorEnv([make] * count, **options)


QUICK = rl.LearnerSettings(
    network=rl.NetworkSettings(state_layers=(32, 32)),
    discount=0.8,
    n_steps=1,
    learning_rate=3e-3,
    batch_size=64,
    warm_up=128,
    target_every=400,
    validate_every=2_000,
    epsilon_decay=0.999,
)
