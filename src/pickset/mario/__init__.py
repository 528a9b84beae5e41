"""Super Mario Bros. with a changing set of actions. Importing this package registers `Mario-v0` with Gymnasium."""

import gymnasium

gymnasium.register(
    "Mario-v0", entry_point="pickset.mario.env:MarioEnv", vector_entry_point="pickset.mario.env:MarioVectorEnv"
)
