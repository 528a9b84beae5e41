"""Levels without end, put together from the game's parts. A seed always gives the same level."""

from pickset.mario.levels.generator.themes import THEMES, generate

__all__ = ["THEMES", "generate"]
