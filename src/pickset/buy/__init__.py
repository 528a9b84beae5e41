"""Predict and advise Counter-Strike purchases."""
