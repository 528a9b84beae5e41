"""Choose the steps that there is most to learn from."""

import numpy as np

_LEAST_SURPRISE = 0.25  # of the mean: what is added to each step's, so that dull steps are drawn too


def draw_surprising(error: np.ndarray, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """`count` of the steps in random order, and weights with which their mean stands for the mean of all.

    Most steps go as expected and add little to the gradient, so a step is drawn the likelier, the larger its error.
    """
    order = random.permutation(len(error))
    if count >= len(order):  # filled up with repeats
        return np.resize(order, count), np.ones(count, np.float32)
    surprise = np.abs(error[order], dtype=np.float64)
    surprise += _LEAST_SURPRISE * surprise.mean() + 1e-12
    # Chances in proportion to surprise, that add up to `count` although none may pass 1.
    rising = np.sort(surprise)
    factor = ((count - np.arange(count)) / np.cumsum(rising)[::-1][:count]).max()
    chance = np.minimum(surprise * factor, 1)
    drawn = np.searchsorted(np.cumsum(chance), np.arange(count) + random.random()).clip(max=len(order) - 1)
    return order[drawn], (count / len(order) / chance[drawn]).astype(np.float32)
