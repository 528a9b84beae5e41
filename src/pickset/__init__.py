"""Game agents that choose well from a set of options that keeps changing."""
