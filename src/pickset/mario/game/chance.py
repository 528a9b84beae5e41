"""Random numbers inside kernels. Each game has its own stream, so results do not depend on the number of threads."""

import numpy as np

from pickset.compute.kernels import kernel


@kernel
def scramble(number: int) -> int:
    """SplitMix64's output function, cut to 53 bits."""
    z = np.uint64(number)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)))


@kernel
def uniform(game: np.void) -> float:
    game["random"] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(game["random"]) / 2.0**53


@kernel
def below(game: np.void, limit: int) -> int:
    return int(uniform(game) * limit)
