"""Game agents that choose well from a set of options that keeps changing."""

from pickset.compute.threads import shorten_spinning

shorten_spinning()
