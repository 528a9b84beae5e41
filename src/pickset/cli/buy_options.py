"""Options that the `pickset buy` commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pickset.buy.catalogue import Overrides

TableFile = Annotated[Path, typer.Argument(metavar="TABLE", help="A match table, as CSV or Parquet.")]
ModelFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="A trained run. By default the shipped model.")]
CatalogueFile = Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Your own prices and rules.")]


def overrides(path: Path | None) -> Overrides | None:
    from pickset.buy.catalogue import read_overrides

    return read_overrides(path) if path else None
