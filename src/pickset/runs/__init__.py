"""Run folders, stored tensors, progress and curves. Knows neither game."""
