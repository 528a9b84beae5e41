"""`pickset buy import` and `download`: make a match table."""

from pickset.cli.common import group

app = group()
