"""Fetch the public exports that the shipped model's matches come from, and build a match table from them."""

import fnmatch
import hashlib
import http.client
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import filelock
import msgspec
import platformdirs
import polars as pl
import tenacity

from pickset.buy.importers.benchmark import with_benchmark_splits
from pickset.buy.importers.bulk import combine, read_files
from pickset.buy.importers.unpack import MAX_BYTES
from pickset.buy.records.account import Account
from pickset.buy.records.plays import date_in
from pickset.buy.table import coverage
from pickset.buy.table.writing import check_destination, with_earlier_splits, write_table
from pickset.errors import PicksetError
from pickset.runs.files import write_whole
from pickset.runs.progress import progress_bar

API = "https://api.github.com"
RAW = "https://raw.githubusercontent.com"
PAUSES = (0.5, 2, 8)
"""Seconds to wait before each retry."""
TIMEOUT = 30
_FAULTS = (OSError, ValueError, http.client.HTTPException)


class Source(NamedTuple):
    repository: str
    commit: str
    pattern: str
    tier: str


_KIT, _RATING = "Starfie1d1272/cs2-demo-analysis-kit", "Starfie1d1272/rival-rating"
SOURCES = (
    Source(_KIT, "6002247b24e247455410476388157f67a3a01fd5", "fixtures/input/sample-*.zip", "pro"),
    Source(_RATING, "e3c98e3052e6341cb2e7d4b747e768f244d8a9eb", "fixtures/pro-20260611/zips/*.zip", "pro"),
    Source(_KIT, "592073d3de7680e537533be88407eab8f17a9a7f", "fixtures/input/nju-rivals-2026/zips/*.zip", "amateur"),
)


class _Blob(msgspec.Struct):
    path: str
    sha: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{40}\Z")]
    size: Annotated[int, msgspec.Meta(ge=0, le=MAX_BYTES)] = 0


class _Tree(msgspec.Struct):
    tree: list[_Blob]
    truncated: bool = False


def download_table(
    out: Path | str,
    *,
    cache: Path | str | None = None,
    api: str = API,
    raw: str = RAW,
    sources: Sequence[Source] = SOURCES,
    workers: int | None = None,
    quiet: bool = True,
    force: bool = False,
) -> Account:
    """Write the finished maps among the exports to `out`. `api` and `raw` can name a mirror of GitHub.

    Nothing in `cache` is fetched again, and a file that was cut off carries on from where it stopped. A file at
    `out` is replaced only if nothing in it would be lost, or with `force`.
    """
    check_destination(Path(out), force=force)
    for address in (api, raw):
        if not address.startswith(("http://", "https://")):
            raise PicksetError(f"{address} is not a web address. Begin it with https://.")
    folder = Path(cache or platformdirs.user_cache_path("pickset") / "exports")
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder / ".lock"), progress_bar("Downloading", quiet=quiet) as show:
        wanted = [(source, blob) for source in sources for blob in _listing(source, api, folder)]
        tiers, total, done = {}, sum(blob.size for _, blob in wanted), 0
        for source, blob in wanted:
            url = f"{raw.rstrip('/')}/{source.repository}/{source.commit}/{urllib.parse.quote(blob.path)}"
            tiers[_fetch(url, blob, folder)] = source.tier
            done += blob.size
            show(done / max(total, 1), f"{done / 1e6:,.0f} of {total / 1e6:,.0f} MB")

    readings = read_files(list(tiers), None, workers, None, quiet)
    for reading, tier in zip(readings, tiers.values(), strict=True):
        finished = [frame.with_columns(tier=pl.lit(tier)) for frame in reading.frames if _is_finished(frame)]
        if len(finished) < len(reading.frames) or reading.account.failed:
            reading.account = Account()
            reading.account.left_out["exports that are not a whole map"] = 1
        reading.frames = finished
    if not any(reading.frames for reading in readings):
        raise PicksetError(f"None of the {len(readings)} exports is a whole map. Check the addresses.")
    table, account = combine(readings)
    write_table(with_benchmark_splits(with_earlier_splits(table, Path(out))), out, force=force)
    return account


def _is_finished(match: pl.DataFrame) -> bool:
    return all(held.finished for held in coverage(match).values())


def _listing(source: Source, api: str, folder: Path) -> list[_Blob]:
    """The files of a commit that fit the pattern, with git's hash of each. A commit never changes, so this is kept."""
    kept = folder / f"{source.commit}.json"
    url = f"{api.rstrip('/')}/repos/{source.repository}/git/trees/{source.commit}?recursive=1"

    def chosen(content: bytes) -> list[_Blob]:
        listing = msgspec.json.decode(content, type=_Tree)
        blobs = [blob for blob in listing.tree if fnmatch.fnmatchcase(blob.path, source.pattern)]
        if listing.truncated or not blobs:
            raise ValueError("the list of files is incomplete")
        return blobs

    def fetch() -> list[_Blob]:
        with urllib.request.urlopen(url, timeout=TIMEOUT) as answer:
            content = answer.read(50_000_000)
        blobs = chosen(content)
        write_whole(kept, content)
        return blobs

    try:
        return chosen(kept.read_bytes())
    except OSError, ValueError:
        return _retrying(fetch, url)


def _fetch(url: str, blob: _Blob, folder: Path) -> Path:
    """The cached file is named by its hash, and by its date, which the importer reads."""
    path = folder / f"{date_in(blob.path) or 'undated'}_git{blob.sha}.zip"
    part = path.with_suffix(".part")

    def fetch() -> None:
        have = part.stat().st_size if part.exists() else 0
        if have < blob.size:
            request = urllib.request.Request(url, headers={"Range": f"bytes={have}-"} if have else {})
            with urllib.request.urlopen(request, timeout=TIMEOUT) as answer:
                with part.open("ab" if answer.status == 206 else "wb") as file:
                    while file.tell() <= blob.size and (block := answer.read1(1 << 16)):
                        file.write(block)
                if part.stat().st_size < blob.size:
                    raise ValueError("the connection closed early")
        if _git_hash(part) != blob.sha:
            part.unlink()
            raise ValueError("the file does not have the hash that its commit gives")
        part.replace(path)

    if not (path.is_file() and _git_hash(path) == blob.sha):
        _retrying(fetch, url)
    return path


def _git_hash(path: Path) -> str:
    header = f"blob {path.stat().st_size}\0".encode()
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest()


def _retrying[T](fetch: Callable[[], T], url: str) -> T:
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        wait=lambda state: (*PAUSES, 0)[state.attempt_number - 1],
        stop=tenacity.stop_after_attempt(len(PAUSES) + 1),
        reraise=True,
    )
    try:
        return retrying(fetch)
    except _FAULTS as error:
        raise PicksetError(
            f"Cannot download {url}: {error}. Check the connection and the disk, then run the same command: "
            "it keeps what it has."
        ) from error


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, urllib.error.HTTPError):
        return error.code >= 500 or error.code in (408, 429)
    return isinstance(error, _FAULTS)
