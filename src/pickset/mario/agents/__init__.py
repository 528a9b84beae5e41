"""Trained agents: their presets, their files, and one of them in play."""
