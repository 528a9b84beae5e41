"""Game agents that choose well from a set of options that keeps changing."""

import os

# Idle OpenMP threads spin for milliseconds by default. When another program wants one of the cores, that makes
# training's many small operations ten times slower. OpenMP reads this once, when torch or Numba loads it.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
