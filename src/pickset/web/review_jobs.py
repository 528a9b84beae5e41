"""The season's slow work, as the server's worker does it."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import IO, Annotated

import msgspec

from pickset.buy.importers import unpack
from pickset.buy.importers.files import is_export_folder, read_file
from pickset.buy.model.store import load_model
from pickset.buy.review.match import review_match
from pickset.buy.scout import scout
from pickset.buy.season import Added, Season
from pickset.errors import PicksetError
from pickset.runs.numbers import whole
from pickset.web.report import report_html, scouting_html
from pickset.web.settings import Settings

_MOST_INDEX_BYTES = 10_000_000
_Index = Annotated[list[tuple[str, Annotated[int, msgspec.Meta(ge=0)]]], msgspec.Meta(max_length=unpack.MAX_MEMBERS)]


def prepare(season: Season, settings: Settings) -> None:
    load_model(settings.model)


def review(season: Season, settings: Settings, match: str, team: str | None) -> str:
    return report_html(review_match(season, match=match, team=team, model=settings.model, overrides=settings.overrides))


def scouting(season: Season, settings: Settings, team: str, map_: str | None) -> str:
    return scouting_html(scout(team, season, map=map_, overrides=settings.overrides))


def export(season: Season, settings: Settings, out: Path, search: str, team: str | None) -> None:
    season.export(out, search=search, team=team)


def add(season: Season, settings: Settings, upload: Path, name: str, index: int) -> Added:
    files = _unbundle(upload, whole("index", index, 0, _MOST_INDEX_BYTES)) if index else [(name, upload)]
    readings = [(name[-200:], read_file(path, name[-200:], settings.overrides)) for name, path in files]
    return season.add_readings(readings, settings.overrides)


def _unbundle(upload: Path, index: int) -> Iterator[tuple[str, Path]]:
    """Each file's name, and where it now lies. A folder that is an unpacked export counts as one file."""
    with upload.open("rb") as bundle:
        try:
            listed = msgspec.json.decode(bundle.read(index), type=_Index)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise PicksetError(f"Cannot use the list of files: {error}. Drop them again.") from error
        if index + sum(size for _, size in listed) != upload.stat().st_size:
            raise PicksetError("The files changed while they were sent. Drop them again.")
        for place, (parent, entries) in enumerate(groupby(listed, lambda entry: PurePosixPath(entry[0]).parent)):
            (folder := upload.with_name(str(place))).mkdir()
            files = [(name, _copy(bundle, size, folder, name, at)) for at, (name, size) in enumerate(entries)]
            yield from [(str(parent), folder)] if is_export_folder(folder) else files


def _copy(bundle: IO[bytes], size: int, folder: Path, name: str, place: int) -> Path:
    """A sender's name reaches a path only if it is as plain as those of an export's members."""
    path = folder / PurePosixPath(name).name if re.fullmatch(r"(.*/)?[a-z-]{4,40}\.json", name) else None
    path = path if path and not path.exists() else folder / str(place)
    with path.open("wb") as file:
        for start in range(0, size, 1 << 20):
            file.write(bundle.read(min(1 << 20, size - start)))
    return path
