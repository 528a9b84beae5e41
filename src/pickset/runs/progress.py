"""A progress bar on standard error, and Ctrl-C as a request to save and stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn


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
def deferred_interrupt() -> Iterator[threading.Event]:
    """Inside the block, Ctrl-C only sets the yielded event, so that a loop can stop at a whole step and save.

    KeyboardInterrupt is raised when the block ends, or at once by a second Ctrl-C.
    """
    asked = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield asked
        return

    def remember(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    previous = signal.signal(signal.SIGINT, remember)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, previous)
    if asked.is_set():
        raise KeyboardInterrupt
