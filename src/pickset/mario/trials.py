"""Train and score many runs, on this machine's cores or on a cluster."""

from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch

from pickset.compute.devices import pick_device
from pickset.compute.workers import cancellable, executor, finishing, worker_count
from pickset.errors import PicksetError
from pickset.mario.agents.presets import make_settings
from pickset.mario.evaluation import Score, evaluate
from pickset.mario.game.rom import load_rom
from pickset.mario.training import train
from pickset.mario.training.loop import budget_of
from pickset.runs.files import write_whole
from pickset.runs.numbers import whole
from pickset.runs.progress import progress_bar, tell

_RESULT, _FORMAT = "result.json", 1
_CLUSTER_FIX = "Check that its workers are up, with pickset and enough memory, and run the same command again."
_RESTARTS = 3  # of the local workers, after one of them is killed


@dataclass(frozen=True)
class Trial:
    name: str  # of its folder
    level: str = "1-1"
    preset: str = "default"
    seed: int = 0
    changes: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if labels := sorted(self.changes.keys() & {"level", "preset", "seed"}):
            raise PicksetError(f"A sweep names its runs by their {labels[0]}. Give it by its own option, not by --set.")
        # As they are stored, so that a trial equals itself when it is read back.
        object.__setattr__(self, "seed", whole("A seed", self.seed, most=2**31 - 1))
        object.__setattr__(self, "changes", msgspec.json.decode(msgspec.json.encode(self.changes, enc_hook=_plain)))


def _plain(value: Any) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise PicksetError(f"A setting is a number, text or a list, not {value!r}.")
    return value.tolist()


@dataclass(frozen=True)
class Result:
    trial: Trial
    steps: int
    seconds: float
    validation_completion: float
    stuck: str  # where validation episodes fail most often
    test: Score


@dataclass(frozen=True)
class Sweep:
    results: list[Result]
    failures: dict[str, str]  # the cause for each trial that has no result


@dataclass(frozen=True)
class _Stored:
    format: int
    budget: tuple[float | None, int | None]
    result: Result


def run_trials(
    out: Path | str,
    trials: Sequence[Trial],
    *,
    minutes: float | None = None,
    steps: int | None = None,
    episodes: int = 100,
    workers: int | None = None,
    scheduler: str | None = None,
    rom: Path | str | None = None,
    device: str | torch.device = "cpu",
    quiet: bool = False,
) -> Sweep:
    """Give each trial the budget, then test episodes. Finished trials are skipped and unfinished ones go on."""
    out, budget = Path(out).resolve(), budget_of(minutes, steps)
    episodes, workers = whole("episodes", episodes, 1, 10**6), worker_count(workers)
    for trial in trials:
        make_settings(trial.preset, trial.changes | {"seed": trial.seed})
    if scheduler is None:  # a cluster's workers have their own ROM and devices
        load_rom(rom)
        pick_device(device)
    limits = (budget.minutes, budget.steps)
    results = {trial.name: found for trial in trials if (found := _finished(out, trial, limits, episodes))}
    failures: dict[str, str] = {}
    with progress_bar("Sweep", quiet=quiet) as show:
        for _ in range(1 + _RESTARTS):
            if not (waiting := [trial for trial in trials if trial.name not in results | failures]):
                break
            count = min(workers, len(waiting))
            machine = {"rom": rom, "device": str(device)}
            threads = 1 if scheduler else max(1, torch.get_num_threads() // count)
            try:
                with executor(count, scheduler) as pool:
                    jobs = {
                        pool.submit(_run, out, trial, limits, episodes, threads, machine): trial.name
                        for trial in waiting
                    }
                    for job in finishing(jobs):
                        try:
                            results[jobs[job]] = job.result()
                        except PicksetError as error:
                            failures[jobs[job]] = str(error)
                        except Exception as error:  # Dask has its own for lost workers, schedulers and modules
                            if scheduler is None:
                                raise
                            failures[jobs[job]] = f"The cluster failed with {type(error).__name__}. {_CLUSTER_FIX}"
                        show(len(results | failures) / len(trials), jobs[job])
            except BrokenExecutor:
                tell("A worker was killed. Its runs go on from their last checkpoints.")
    killed = "Its worker was killed again and again, perhaps for memory. Try fewer --workers."
    return Sweep(
        [results[trial.name] for trial in trials if trial.name in results],
        {trial.name: failures.get(trial.name, killed) for trial in trials if trial.name not in results},
    )


def stored_result(folder: Path) -> Result | None:
    """What a sweep last measured of the run in `folder`."""
    return stored.result if (stored := _read(folder)) else None


def _read(folder: Path) -> _Stored | None:
    try:
        return msgspec.json.decode((folder / _RESULT).read_bytes(), type=_Stored)
    except OSError, msgspec.DecodeError:  # the run itself is still there, and is only scored again
        return None


def _finished(out: Path, trial: Trial, limits: tuple[float | None, int | None], episodes: int) -> Result | None:
    if not (stored := _read(out / trial.name)):
        return None
    same = stored.budget == limits and stored.result.trial == trial
    return stored.result if same and stored.result.test.episodes == episodes else None


def _run(
    out: Path, trial: Trial, limits: tuple[Any, Any], episodes: int, threads: int, machine: dict[str, Any]
) -> Result:
    folder, (minutes, steps) = out / trial.name, limits
    options = {"seed": trial.seed, "changes": trial.changes, "minutes": minutes, "steps": steps, "threads": threads}
    with cancellable():
        run = train(folder, trial.level, trial.preset, quiet=True, **options, **machine)
    kept = run.validation
    score = evaluate(folder, episodes=episodes, **machine)
    result = Result(trial, run.steps, run.seconds, kept["completion"], kept["stuck"], score)
    write_whole(folder / _RESULT, msgspec.json.encode(_Stored(_FORMAT, limits, result)))
    return result
