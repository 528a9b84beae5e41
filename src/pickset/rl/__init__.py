"""Double DQN and PPO for any Gymnasium environment whose set of actions changes. See docs/own-environment.md."""

from pickset.rl.action_sets import ActionSet, split_actions
from pickset.rl.agent import Agent, Player, load_agent
from pickset.rl.evaluation import Episodes, evaluate
from pickset.rl.seeds import Seeds, train_seeds
from pickset.rl.settings import LearnerSettings, NetworkSettings, PPOSettings
from pickset.rl.training import train

__all__ = [
    "ActionSet",
    "Agent",
    "Episodes",
    "LearnerSettings",
    "NetworkSettings",
    "PPOSettings",
    "Player",
    "Seeds",
    "evaluate",
    "load_agent",
    "split_actions",
    "train",
    "train_seeds",
]
