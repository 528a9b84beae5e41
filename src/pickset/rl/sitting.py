"""The training loop: advance, validate, keep the best, checkpoint, and go on from a checkpoint."""

import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pickset.errors import PicksetError
from pickset.rl.agent import WEIGHTS, Agent
from pickset.rl.learner import DivergedError, Learner
from pickset.runs.directory import Run
from pickset.runs.numbers import positive, whole
from pickset.runs.progress import deferred_interrupt, progress_bar

type Row = dict[str, Any]
type Metrics = list[Row]
type Panels = dict[str, list[str]]
# Gives metrics for an agent. The one with the highest `score` is kept, and training ends once `solved` is true.
type Validate = Callable[[Agent], Row]
# Is given each validation's row and agent, once they are saved. Returning False ends training.
type Callback = Callable[[Row, Agent], bool | None]

_GRACE = 5.0  # seconds that a validation may go on after training should have ended
_SHOW_EVERY = 32  # time steps


@dataclass(frozen=True)
class Budget:
    """How long a run trains in all, counting its earlier sittings. Give one of the two."""

    minutes: float | None = None
    steps: int | None = None

    def __post_init__(self) -> None:
        if (self.minutes is None) == (self.steps is None):
            raise PicksetError("Give either minutes or steps, as a number above 0.")
        if self.steps is None:
            object.__setattr__(self, "minutes", positive("minutes", self.minutes))
        else:
            object.__setattr__(self, "steps", whole("steps", self.steps, 1))

    def used(self, steps: int, seconds: float) -> float:
        return steps / self.steps if self.steps else seconds / 60 / (self.minutes or 1)


def kept_row(rows: Metrics) -> Row:
    """The validation of the agent that a run keeps: the solved one, or else the latest with the best score."""
    return max(reversed(rows), key=lambda row: (row.get("solved", False), row.get("score", -math.inf)))


def has_only_an_agent(run: Run) -> bool:
    return (run.path / WEIGHTS).exists() and not run.has("checkpoint")


def fit(
    run: Run,
    learner: Learner,
    validate: Validate,
    budget: Budget,
    panels: Panels,
    *,
    head_start: float = 0.0,
    callback: Callback | None = None,
    quiet: bool = False,
) -> Metrics:
    """Train until the budget is used, validation is solved or a signal says stop, and return the run's metrics.

    `head_start` is the seconds of the budget that this sitting's preparation has used.
    """
    return Sitting(run, learner, budget, head_start).train(validate, panels, callback, quiet=quiet)


class Sitting:
    """One stretch of a run's training, from its checkpoint if it has one."""

    def __init__(self, run: Run, learner: Learner, budget: Budget, head_start: float = 0.0) -> None:
        self.run, self.learner, self.budget = run, learner, budget
        self.rows: Metrics = []
        if run.has("checkpoint"):
            arrays, note = run.load("checkpoint")
            learner.restore(arrays, note)
            self.rows = note["metrics"]
        elif has_only_an_agent(run):
            raise PicksetError(
                f"{run.path} holds an agent but no checkpoint to go on from, and training would replace it. "
                "Restore checkpoint.safetensors, or train in another folder."
            )
        self._began = time.monotonic() - head_start - (self.rows[-1]["seconds"] if self.rows else 0)
        self._validation_seconds = 0.0
        self._interrupted: Callable[[], bool] = bool
        self._give_up_at = math.inf

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    def used(self) -> float:
        """The share of the budget, leaving time for the last validation."""
        return self.budget.used(self.learner.steps, self.seconds + self._validation_seconds)

    def overdue(self) -> bool:
        """Whether a validation should give up, since the minutes ran out or a signal came a while ago."""
        if self._interrupted() or self.budget.used(0, self.seconds) >= 1:
            self._give_up_at = min(self._give_up_at, self.seconds + _GRACE)
        return self.seconds > self._give_up_at

    def rescore(self, validate: Validate) -> None:
        """Validate the kept agent again. If it scores differently, earlier scores no longer count."""
        if self.rows and "score" in (again := validate(Agent.load(self.run.path / WEIGHTS, self.learner.device))):
            kept = kept_row(self.rows)
            if again["score"] != kept.get("score"):
                for row in self.rows:
                    row.pop("score", None)
                kept |= again

    def train(self, validate: Validate, panels: Panels, callback: Callback | None, *, quiet: bool) -> Metrics:
        learner, rows, status = self.learner, self.rows, ""
        every, steps_before = learner.settings.validate_every, learner.steps
        with deferred_interrupt() as interrupted, progress_bar("Training", quiet=quiet) as show:
            self._interrupted = interrupted.is_set

            def going_on() -> bool:
                return self.used() < 1 and not interrupted.is_set()

            learner.start()
            if not rows:
                self._checkpoint()  # so that weights without a checkpoint are never of a run that was killed
            while not rows or "score" not in rows[-1] or (going_on() and not rows[-1].get("solved")):
                due = (learner.steps // every + 1) * every
                try:
                    while learner.steps < due and going_on():
                        learner.advance(self.used())
                        if learner.replay.steps % _SHOW_EVERY == 0:
                            show(self.used(), f"{learner.steps:,} steps{status}")
                except DivergedError:
                    raise
                except Exception:
                    if learner.steps > steps_before:
                        with contextlib.suppress(Exception):  # the first fault is the one to tell of
                            self._validate(validate)
                    raise
                row = self._validate(validate)
                shown = [name for name in next(iter(panels.values())) if row.get(name) is not None]
                status = "".join(f", {name.replace('_', ' ')} {row[name]:.4g}" for name in shown)
                answer = callback(dict(row), learner.agent) if callback else None
                if not going_on() or not (answer is None or answer):
                    break
            if learner.steps > steps_before and not rows[-1].get("solved"):
                self._checkpoint(with_replay=True)
            self._draw(panels)
        return rows

    def _validate(self, validate: Validate) -> Row:
        """Add a row of metrics and save. If validation fails, the steps so far are saved without a score."""
        paused, row = self.seconds, self.learner.report()
        if self.rows and self.rows[-1]["steps"] == row["steps"]:  # its validation was cut short
            row = self.rows.pop()
        self.rows.append(row)
        try:
            row |= validate(self.learner.agent)
        finally:
            row["seconds"] = round(self.seconds, 2)
            # The weights go first: a checkpoint never names a best agent that is not on disk.
            if row is kept_row(self.rows):
                replace(self.learner.agent, note=row).save(self.run.path / WEIGHTS)
            self._checkpoint()
            self.run.save_metrics(self.rows)
        self._validation_seconds = self.seconds - paused
        return row

    def _checkpoint(self, with_replay: bool = False) -> None:
        arrays, note = self.learner.checkpoint(with_replay)
        self.run.save("checkpoint", arrays, note | {"metrics": self.rows})

    def _draw(self, panels: Panels) -> None:
        from pickset.runs.curves import draw_curves  # Matplotlib is slow to import, and playing does not need it

        draw_curves(self.run.path / "curves.png", {"": self.rows}, "steps", panels)
