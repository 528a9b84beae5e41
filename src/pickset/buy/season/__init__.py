"""A coach's matches, kept in one file that the command and the server share."""

from pickset.buy.season.adding import Added
from pickset.buy.season.season import Season

__all__ = ["Added", "Season"]
