"""The one rule for a file that a user names as an output: nothing of theirs is lost unless they say `force`.

A report, a picture or a table of predictions may replace only what the same command wrote, byte for byte. To know it
again in any format, each output leaves a receipt: an empty file in the user's state folder, named after its hash.
An output that gathers results, such as a match table, is judged by its content instead: see `writing`.
"""

import contextlib
import hashlib
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs

from pickset.errors import PicksetError
from pickset.runs.files import replacing

type Loss = Callable[[Path], str | None]
"""Given the file that is there, what replacing it would lose ("3 matches"), or None if nothing."""


def check_output(out: Path | str, command: str, *, force: bool = False, loss: Loss | None = None) -> None:
    """Refuse what `writing` would refuse. Call it before slow work."""
    path = Path(out)
    if not path.exists():
        return
    if not path.is_file():
        raise PicksetError(f"{path} is {'a folder' if path.is_dir() else 'not a plain file'}. Name a file to write.")
    if force or path.stat().st_size == 0:
        return
    if loss is None and not _receipt(path, command).exists():
        cause = f"is not what `pickset {command}` wrote here, or has been changed since"
    elif loss and (lost := loss(path)):
        cause = f"exists, and replacing it would lose {lost}"
    else:
        return
    raise PicksetError(f"{path} {cause}. Name another file, or replace it with --force (force=True in Python).")


@contextlib.contextmanager
def writing(out: Path | str, command: str, *, force: bool = False, loss: Loss | None = None) -> Iterator[Path]:
    """Yield a scratch path with the suffix of `out`, which takes its place if the block succeeds and the rule allows.

    `command` is as typed, such as "buy predict". With `loss`, the file there is replaced if that finds nothing to lose.
    """
    check_output(out, command, force=force, loss=loss)
    path = Path(out).resolve()  # a link stays a link
    with replacing(path, suffix=Path(out).suffix) as scratch:
        yield scratch
        check_output(out, command, force=force, loss=loss)  # the block may have taken minutes
        if path.exists():
            shutil.copymode(path, scratch)
        if loss is None:
            with contextlib.suppress(OSError):  # without a receipt the file is only kept, never lost
                receipt = _receipt(scratch, command)
                receipt.parent.mkdir(parents=True, exist_ok=True)
                receipt.touch()


def _receipt(path: Path, command: str) -> Path:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    return platformdirs.user_state_path("pickset") / "outputs" / command.replace(" ", "-") / digest
