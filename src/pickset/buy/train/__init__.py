"""Train a model into a run folder, or fine-tune one."""

from pickset.buy.train.loop import Training
from pickset.buy.train.start import fine_tune, train

__all__ = ["Training", "fine_tune", "train"]
