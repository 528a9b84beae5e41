"""Metrics for TensorBoard."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pickset.errors import import_extra


def tensorboard_log(folder: Path) -> Callable[..., None]:
    """A function that logs the numbers in a row of metrics at its `steps`. It serves as a training callback."""
    import_extra("tensorboard", "tensorboard")
    from torch.utils.tensorboard import SummaryWriter

    writer: SummaryWriter | None = None

    def log(row: Mapping[str, Any], *_: object) -> None:
        nonlocal writer
        # Made only now, since a new run needs its folder empty. It hides what a run that was replaced has logged.
        writer = writer or SummaryWriter(folder, purge_step=row["steps"])
        for name, value in row.items():
            if name != "steps" and isinstance(value, int | float):
                writer.add_scalar(name, value, row["steps"])
        writer.flush()

    return log
