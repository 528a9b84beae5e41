"""Train a Mario agent."""

from pickset.mario.training.loop import Outcome, train

__all__ = ["Outcome", "train"]
