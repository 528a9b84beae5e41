"""Super Mario Bros. as Gymnasium environments."""

from pickset.mario.env.classic import ClassicMarioEnv, ClassicMarioVectorEnv
from pickset.mario.env.vector import MarioEnv, MarioVectorEnv

__all__ = ["ClassicMarioEnv", "ClassicMarioVectorEnv", "MarioEnv", "MarioVectorEnv"]
