"""Stable-Baselines3's PPO end to end, on gym-super-mario-bros with the usual wrappers and on `MarioVecEnv`.

python benchmarks/mario_sb3.py [--cpu]   (needs nes-py; about a minute; --cpu counts processor time)

Both sides have the same observations, actions, network and settings, and one thread.
"""

import sys
import time

import gymnasium
import numpy as np
import torch
from gym_super_mario_bros.actions import SIMPLE_MOVEMENT
from gymnasium import wrappers
from nes_py.wrappers import JoypadSpace
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnvWrapper

from pickset.mario.env.sb3 import MarioVecEnv

GAMES, SKIP, ROLLOUT = 16, 4, 2048
SETUPS = {"64 x 64 on RAM": ("MlpPolicy", "ram", 1), "Nature CNN on 4 grey frames": ("CnnPolicy", "grey", 4)}
clock = time.process_time if "--cpu" in sys.argv else time.perf_counter
torch.set_num_threads(1)


class SkipFrames(gymnasium.Wrapper):
    def step(self, action):
        total = 0.0
        for _ in range(SKIP):
            observation, reward, terminated, truncated, info = self.env.step(action)
            total += reward
            if terminated or truncated:
                break
        return observation, total, terminated, truncated, info


class Timed(VecEnvWrapper):
    seconds = 0.0

    def reset(self):
        return self.venv.reset()

    def step_wait(self):
        began = clock()
        result = self.venv.step_wait()
        self.seconds += clock() - began
        return result


def real(observation, stack):
    env = SkipFrames(JoypadSpace(gymnasium.make("SuperMarioBros-1-1-v0"), SIMPLE_MOVEMENT))
    if observation == "ram":
        memory = env.unwrapped.ram
        return wrappers.TransformObservation(
            env, lambda _: memory.copy(), gymnasium.spaces.Box(0, 255, (2048,), np.uint8)
        )
    return wrappers.FrameStackObservation(
        wrappers.GrayscaleObservation(wrappers.ResizeObservation(env, (84, 84))), stack
    )


def measure(env, policy, rollouts):
    model = PPO(policy, env := Timed(env), n_steps=ROLLOUT // GAMES, batch_size=256, n_epochs=4, seed=0, device="cpu")
    env.reset()  # which compiles
    began = clock()
    model.learn(rollouts * ROLLOUT)
    seconds = clock() - began
    return rollouts * ROLLOUT / seconds, env.seconds / seconds


print(
    "| Network | Before: steps a second | Environment's share | After | Environment's share | Gain |"
    + "\n|---"
    + "|---" * 5
    + "|"
)
for name, (policy, observation, stack) in SETUPS.items():
    before, share = measure(DummyVecEnv([lambda o=observation, s=stack: real(o, s)] * GAMES), policy, 1)
    ours = MarioVecEnv(GAMES, observation=observation, frame_skip=SKIP, frame_stack=stack, threads=1)
    after, our_share = measure(ours, policy, 1 if policy == "CnnPolicy" else 20)
    print(f"| {name} | {before:,.0f} | {share:.0%} | {after:,.0f} | {our_share:.1%} | {after / before:.1f} times |")
