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
QUICK_PPO = rl.PPOSettings(
    network=rl.NetworkSettings(state_layers=(32,), residual_layers=1),
    discount=0.8,
    rollout=14,
    epochs=2,
    batch_size=112,
    learning_rate=6e-3,
    validate_every=2_000,
)
LEARNERS = {"dqn": QUICK, "ppo": QUICK_PPO}


class Doors(gymnasium.vector.VectorEnv):
    """Our form with no wrapper: each step offers fresh numbers, and pays for choosing one near the state's.

    Every part can be put in other units. An episode has three steps, and ends as `ending` says.
    """

    def __init__(self, count=32, *, state=(1, 0), reward=(1, 0), price=0, ending="truncated", first=0, size=2):
        self.num_envs, self.state_unit, self.reward_unit = count, state, reward
        self.price, self.ending, self.first, self.size = price, ending, first, size
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.single_action_space = gymnasium.spaces.Discrete(6, start=first)
        self.single_observation_space = gymnasium.spaces.Dict(
            state=gymnasium.spaces.Box(-np.inf, np.inf, (2,), np.float64),
            actions=gymnasium.spaces.Box(-np.inf, np.inf, (6, size), np.float32),
            mask=gymnasium.spaces.MultiBinary(6),
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.age = 0
        return self._observation(), {}

    def step(self, actions):
        rows, slots = np.arange(self.num_envs), actions - self.first
        self.age = (self.age + 1) % 4 if self.ending else 1
        assert slots.min() >= 0 and self.mask[rows, slots].all()
        reward = -abs(self.offer[rows, slots, 0] - self.wanted) * self.reward_unit[0] + self.reward_unit[1]
        ended = np.full(self.num_envs, self.age == 3)
        flags = (ended & (self.ending == name) for name in ("terminated", "truncated"))
        return self._observation(), reward * (self.age > 0), *flags, {}

    def _observation(self):
        state = self.np_random.uniform(-1, 1, (self.num_envs, 2))
        self.wanted, self.offer = state[:, 0].copy(), self.np_random.uniform(-1, 1, (self.num_envs, 6, self.size))
        self.offer[..., 1] = np.exp(self.offer[..., 1]) * self.price
        self.mask = (np.arange(6) != self.np_random.integers(6, size=(self.num_envs, 1))).astype(np.int8)
        state[:, 0] = state[:, 0] * self.state_unit[0] + self.state_unit[1]
        return {"state": state, "actions": self.offer.astype(np.float32), "mask": self.mask}
