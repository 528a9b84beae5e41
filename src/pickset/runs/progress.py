"""A progress bar on standard error, and Ctrl-C or SIGTERM as a request to save and stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from pickset.errors import PicksetError

_cancelled: ContextVar[threading.Event] = ContextVar("cancelled")


def tell(message: str) -> None:
    Console(stderr=True).print(message, markup=False, highlight=False, soft_wrap=True)


@contextmanager
def progress_bar(title: str, *, quiet: bool = False) -> Iterator[Callable[[float, str], None]]:
    """Yield `show(fraction_done, status)`. Into a file or a pipe it writes a line at every tenth instead."""
    console = Console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False))
    hidden = quiet or not console.is_terminal
    # The pace is taken over an hour, since a sweep reports only when a run ends.
    bar = Progress(title, *columns, console=console, disable=hidden, refresh_per_second=2, speed_estimate_period=3600)
    with bar:
        task = bar.add_task("", total=1.0)
        tenths = 0

        def show(fraction: float, status: str = "") -> None:
            nonlocal tenths
            bar.update(task, completed=fraction, description=status)
            if hidden and not quiet and int(fraction * 10) > tenths:
                tenths = int(fraction * 10)
                left = "" if (seconds := bar.tasks[0].time_remaining) is None else f", {seconds:.0f} s left"
                tell(f"{title} {min(fraction, 1):.0%}{left}. {status}")

        yield show


@contextmanager
def interrupted_by(cancelled: threading.Event) -> Iterator[None]:
    """For a job on a thread that no signal reaches: `deferred_interrupt` takes this event for one."""
    with _cancelled.set(cancelled):
        yield


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """In the block, Ctrl-C and SIGTERM only set the yielded event, so that a loop can stop at a whole step and save.

    They take effect when the block ends. A second Ctrl-C does so at once; a second SIGTERM does not, since a
    scheduler may send one to each process of a job and another to its group.
    """
    asked = _cancelled.get(threading.Event())
    if threading.current_thread() is not threading.main_thread():
        yield asked
        if asked.is_set():
            raise PicksetError("The job was cancelled. Run the same command again to go on.")
        return
    received: set[int] = set()

    def remember(number: int, _: object) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.add(number)
        asked.set()

    previous = {number: signal.signal(number, remember) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield asked
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    if signal.SIGTERM in received:
        signal.raise_signal(signal.SIGTERM)
    if signal.SIGINT in received:
        raise KeyboardInterrupt
