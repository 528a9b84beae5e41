"""A run folder: `run.json` (what is being trained), `metrics.jsonl` and named safetensors files."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import filelock
import msgspec
import numpy as np

from pickset.errors import PicksetError
from pickset.runs.files import PARTIAL_PREFIX, write_whole
from pickset.runs.tensors import Arrays, is_ours, load_arrays, save_arrays

FORMAT = 1
MANIFEST = "run.json"
_LOCK = ".lock"


@dataclass(frozen=True)
class Run:
    """A folder that holds, or is about to hold, one training run. Get one from `open_run` or `start_run`."""

    path: Path
    kind: str
    stored_settings: dict[str, Any]

    def settings[T](self, schema: type[T]) -> T:
        try:
            return msgspec.convert(self.stored_settings, schema, strict=False)  # a count may be stored as 10000.0
        except msgspec.ValidationError as error:
            raise PicksetError(f"{self.path / MANIFEST} has a bad setting: {error}. Restore the file.") from error

    def has(self, name: str) -> bool:
        return self._file(name).exists()

    def save(self, name: str, arrays: Mapping[str, np.ndarray], note: Mapping[str, Any] | None = None) -> None:
        save_arrays(self._file(name), arrays, note)

    def load(self, name: str) -> tuple[Arrays, dict[str, Any]]:
        return load_arrays(self._file(name))

    def save_metrics(self, rows: Sequence[Mapping[str, Any]]) -> None:
        """Replace the metrics. Trainers keep the rows in their checkpoint's note, so a resume never repeats one."""
        write_whole(self.path / "metrics.jsonl", msgspec.json.Encoder().encode_lines(rows))

    def metrics(self) -> list[dict[str, Any]]:
        file = self.path / "metrics.jsonl"
        try:
            return msgspec.json.Decoder(dict).decode_lines(file.read_bytes()) if file.exists() else []
        except msgspec.DecodeError as error:
            raise PicksetError(f"{file} is damaged. Delete it; the next save of the run writes it again.") from error

    def clear(self) -> None:
        """Delete what training has written, so that it starts afresh. The manifest and the user's own files stay."""
        stored = filter(is_ours, list(self.path.glob("*.safetensors")))
        for file in (*stored, self.path / "metrics.jsonl", self.path / "curves.png"):
            file.unlink(missing_ok=True)

    def _file(self, name: str) -> Path:
        return self.path / f"{name}.safetensors"


def open_run(path: Path | str, kind: str | None = None) -> Run:
    """Open a run for reading, checking that it is of this `kind` if one is given."""
    path = Path(path)
    if not (path / MANIFEST).is_file():
        raise PicksetError(f"{path} is not a run folder: it has no {MANIFEST}. Give the folder that training wrote.")
    try:
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise PicksetError(
                f"{path} has format {manifest['format']}; this pickset reads up to {FORMAT}. Upgrade it."
            )
        run = Run(path, manifest["kind"], dict(manifest["settings"]))
    except (ValueError, KeyError, TypeError) as error:
        raise PicksetError(f"{path / MANIFEST} is damaged. Restore it from a copy, or train again.") from error
    if kind not in (None, run.kind):
        raise PicksetError(f"{path} holds a {run.kind} run, not a {kind} run. Give another folder.")
    return run


@contextmanager
def start_run(path: Path | str, kind: str, settings: Any, *, force: bool | None = None) -> Iterator[Run]:
    """Hold a folder for training: a new or empty one, or the same run again. `settings` is a dataclass or a dict.

    With `force`, another run there is deleted; files that are not a run's stay. None is for callers without the option.
    """
    path = Path(path)
    run = Run(path, kind, _as_stored(settings))
    _is_replaced(run, settings, force)
    try:
        path.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(path / _LOCK).acquire(blocking=False)
    except filelock.Timeout as error:
        raise PicksetError(f"Another process is training in {path}. Wait for it, or choose another folder.") from error
    except OSError as error:
        raise PicksetError(f"Cannot write to {path}: {error.strerror}. Choose another folder.") from error
    with lock:
        if _is_replaced(run, settings, force):  # again: another process may have come before the lock was ours
            run.clear()
            (path / MANIFEST).unlink(missing_ok=True)  # last, so that a folder half cleared is still refused
        for leftover in path.glob(f"{PARTIAL_PREFIX}*"):
            leftover.unlink()
        if not (path / MANIFEST).exists():
            manifest = {"format": FORMAT, "kind": kind, "settings": run.stored_settings}
            write_whole(path / MANIFEST, json.dumps(manifest, indent=2).encode() + b"\n")
        yield run


def _as_stored(settings: Any) -> dict[str, Any]:
    # msgspec alone would leave out the defaults that it filled in when it read an older run.
    return json.loads(msgspec.json.encode(settings if isinstance(settings, dict) else asdict(settings)))


def _is_replaced(run: Run, settings: Any, force: bool | None) -> bool:
    """Whether the folder must be cleared first, which only `force` allows."""
    try:
        _check_free_or_same(run, settings)
    except PicksetError as error:
        if force is None or run.path.is_file():
            raise
        if not force:
            raise PicksetError(f"{error} Or train there anyway with --force (force=True in Python).") from error
        return True
    return False


def _check_free_or_same(run: Run, settings: Any) -> None:
    path = run.path
    if (path / MANIFEST).exists():
        # Through the schema, so that settings added since the run was stored take their defaults.
        stored = _as_stored(open_run(path, run.kind).settings(type(settings)))
        if differences := list(_differences(stored, run.stored_settings)):
            raise PicksetError(f"{path} holds a different run ({'; '.join(differences[:4])}). Choose another folder.")
    elif path.is_file() or any(f.name != _LOCK and not f.name.startswith(PARTIAL_PREFIX) for f in path.glob("*")):
        raise PicksetError(f"{path} is neither an empty folder nor a run folder. Choose another folder.")


def _differences(stored: Any, wanted: Any, name: str = "") -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in stored | wanted:
            yield from _differences(stored.get(key), wanted.get(key), key)
    elif stored != wanted:
        yield f"its {name} is {stored}, not {wanted}"
