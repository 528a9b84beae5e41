"""The shipped agent in closed loop on the paper's own environment, gym-super-mario-bros 7.4.0 on nes-py 8.2.1.

pip install nes-py==8.2.1  (needs a C++ compiler), then: python benchmarks/mario_nespy.py [EPISODES]
Our environment only draws the offers. The observation is read from nes-py's RAM, and the reward is its own.
"""

import sys

import numpy as np
from gym_super_mario_bros import SuperMarioBrosEnv
from nes_py._rom import ROM

from pickset import rl
from pickset.mario.agents import store
from pickset.mario.env import tiles
from pickset.rl.evaluation import wilson_interval

# Both packages add up bytes, which NumPy 2 no longer widens.
ROM.header = property(lambda rom: rom.raw_data[:16].astype(int))
SuperMarioBrosEnv._x_position = property(lambda env: int(env.ram[0x6D]) * 256 + int(env.ram[0x86]))
PATIENCE = 150  # actions without getting further, after which an episode counts as failed

episodes = int(sys.argv[1]) if sys.argv[1:] else 100
mario, game = store.load(), SuperMarioBrosEnv(target=(1, 1))
offers = store.make_env(mario.settings, episodes, actions="test")
offers.reset(seed=0)
finished, rewards = 0, []
for episode in range(episodes):
    game.reset()
    player, state, earlier = rl.Player(mario.agent), np.zeros((1, tiles.SIZE), np.int8), game.ram.copy()
    offer = {"actions": offers.descriptions[episode, None], "mask": offers.mask[episode, None]}
    total, best, idle, done = 0.0, 0.0, 0, False
    while not done and idle < PATIENCE:
        tiles.read_tiles(game.ram.copy(), earlier, state[0])
        earlier = game.ram.copy()
        (slot,) = player.act(offer | {"state": state}, np.array([False]))
        for buttons in offers.buttons[episode, slot].repeat(2):
            _, reward, done, info = game.step(buttons)
            total += reward
            if done:
                break
        best, idle = max(best, total), 0 if total > best else idle + 1
    finished += info["flag_get"]
    rewards.append(total)
low, high = wilson_interval(finished, episodes)
spread = f"{np.mean(rewards):.0f} +- {np.std(rewards):.0f}"
print(f"Finished {finished} of {episodes} ({low:.0%} to {high:.0%}), reward {spread}")
