"""How a team buys, across its matches, and what to call against it."""

from pickset.buy.scout.report import Scouting, scout

__all__ = ["Scouting", "scout"]
