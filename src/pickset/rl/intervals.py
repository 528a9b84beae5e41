"""95% intervals of a mean."""

import numpy as np


def mean_interval(values: np.ndarray) -> tuple[float, float]:
    """Student's interval of the mean of two or more values. A bootstrap of so few would be far too narrow."""
    freedom = len(values) - 1
    # With t = sqrt(freedom) tan(angle), the angle's density is a power of its cosine, which is easy to add up.
    edges = np.linspace(0, np.pi / 2, 100_001)
    mass = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    t = np.sqrt(freedom) * np.tan(np.interp(0.95, mass / mass[-1], edges[1:]))
    half = t * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - half), float(values.mean() + half)
