"""`pickset buy`: train, score and ask the purchase model."""

from pickset.cli.common import group

app = group("Predict and advise Counter-Strike purchases.\n\nExample: pickset buy advise --side CT --money 4300")
