"""Super Mario Bros. as Gymnasium environments."""

from pickset.mario.env.vector import MarioEnv, MarioVectorEnv

__all__ = ["MarioEnv", "MarioVectorEnv"]
