"""The shipped agent in closed loop on 1-1 in gym-super-mario-bros, whose emulator the paper used.

python benchmarks/mario_nespy.py [EPISODES]   (needs nes-py)
Our environment only draws the offers. The observation is read from nes-py's RAM.
"""

import sys

import gymnasium
import numpy as np

from pickset import rl
from pickset.mario.agents import store
from pickset.mario.env import nearby
from pickset.rl.evaluation import wilson_interval

PATIENCE = 150  # actions without getting further, after which an episode counts as failed

episodes = int(sys.argv[1]) if sys.argv[1:] else 100
mario, game = store.load(), gymnasium.make("gym_super_mario_bros:SuperMarioBros-1-1-v0").unwrapped
offers = store.make_env(mario.settings, episodes, level="1-1", actions="test")
offers.reset(seed=0)
finished = 0
for episode in range(episodes):
    game.reset()
    player, state, earlier = rl.Player(mario.agent), np.zeros((1, nearby.SIZE), np.int8), game.ram.copy()
    offer = {"actions": offers.descriptions[episode, None], "mask": offers.mask[episode, None]}
    best, idle, done = 0, 0, False
    while not done and idle < PATIENCE:
        nearby.read_nearby(game.ram.copy(), earlier, True, state[0])
        earlier = game.ram.copy()
        (slot,) = player.act(offer | {"state": state}, np.array([False]))
        for buttons in offers.buttons[episode, slot].repeat(2):
            _, _, done, _, info = game.step(buttons)
            if done:
                break
        best, idle = max(best, info["x_pos"]), 0 if info["x_pos"] > best else idle + 1
    finished += info["flag_get"]
low, high = wilson_interval(finished, episodes)
print(f"Finished {finished} of {episodes} ({low:.0%} to {high:.0%})")
