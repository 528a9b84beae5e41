"""Super Mario Bros. Importing this package registers `Mario-v0` and `ClassicMario-v0` with Gymnasium."""

import gymnasium

gymnasium.register(
    "Mario-v0", entry_point="pickset.mario.env:MarioEnv", vector_entry_point="pickset.mario.env:MarioVectorEnv"
)
gymnasium.register(
    "ClassicMario-v0",
    entry_point="pickset.mario.env:ClassicMarioEnv",
    vector_entry_point="pickset.mario.env:ClassicMarioVectorEnv",
)
