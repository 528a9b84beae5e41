"""What `pickset serve` can be told."""

from dataclasses import dataclass
from pathlib import Path

from pickset.buy.catalogue import Overrides
from pickset.buy.live.config import PORT


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = PORT  # 0 is any free one
    token: str | None = None  # of the feed; by default that of the latest cfg
    model: Path | None = None
    overrides: Overrides | None = None
    runs: Path = Path("runs")
    rom: Path | None = None
    season: Path | None = None
