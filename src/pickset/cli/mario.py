"""`pickset mario`: train, score and watch agents."""

from pickset.cli.common import group

app = group("Play Super Mario Bros. with actions never trained on.\n\nExample: pickset mario evaluate")
