"""Train the paper's three agents and three variants of the best, and make its Figures 2 to 4."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pickset.errors import PicksetError
from pickset.mario.agents.presets import PAPER_LEARNER, paper_schedule
from pickset.mario.evaluation import Score, evaluate
from pickset.mario.game import actions
from pickset.mario.trials import Trial, run_trials
from pickset.runs.curves import draw_curves, save_figure
from pickset.runs.directory import open_run
from pickset.runs.outputs import check_output, writing

_COMMAND = "mario paper"

# Name, preset and changes. The last three are paper-rnn without its bias, its memory, or our learner.
RUNS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("paper-baseline", "paper-baseline", {}),
    ("paper-ff", "paper-ff", {}),
    ("paper-rnn", "paper-rnn", {}),
    ("paper-rnn-no-bias", "paper-rnn", {"learner.network.positional_bias": False}),
    ("paper-rnn-no-memory", "paper-rnn", {"learner.network.recurrent": 0, "learner.network.state_layers": [64]}),
    ("paper-rnn-plain", "paper-rnn", PAPER_LEARNER),
)


@dataclass(frozen=True)
class Row:
    """A row of Figure 2. Pipes and completion are in percent."""

    name: str
    reward: float
    reward_std: float
    pipe2: float
    pipe3: float
    pipe4: float
    completion: float
    steps: int | None = None

    def cells(self) -> dict[str, str]:
        shares = {name: f"{getattr(self, name):.0f}%" for name in ("pipe2", "pipe3", "pipe4", "completion")}
        steps = f"{self.steps:,}" if self.steps else ""
        return {"agent": self.name, "reward": f"{self.reward:.1f} +- {self.reward_std:.1f}", **shares, "steps": steps}


PUBLISHED = (
    Row("Published: baseline", 3080, 0, 100, 100, 100, 100),
    Row("Published: maRLios", 223.6, 214.7, 19, 7, 1, 0),
    Row("Published: maRLios + RNN", 716.9, 197.5, 97, 80, 6, 0),
)


def reproduce(
    out: Path | str,
    *,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    exact: bool = False,
    force: bool = False,
    **options: Any,
) -> list[Row]:
    """Figure 2, ours and then the paper's. Figures 3 and 4 are written to `out`. Each run gets 40 minutes by default.

    With `exact`, training has the paper's own schedule, which needs a GPU. `options` are those of `run_trials`.
    """
    out = Path(out)
    for name in ("figure3.png", "figure4.png"):
        check_output(out / name, _COMMAND, force=force)
    trials = [
        Trial(name, "1-1", preset, seed, changes | (paper_schedule(preset) if exact else {}))
        for name, preset, changes in RUNS
        if not (exact and name == "paper-rnn-plain")  # which would be paper-rnn again
    ]
    done = run_trials(out, trials, minutes=40 if minutes is None and steps is None else minutes, steps=steps, **options)
    for name, cause in done.failures.items():
        raise PicksetError(f"{name} has no result. {cause}")
    _draw_figures(out, trials, force)
    ours = [_row(result.trial.name, result.test, result.steps) for result in done.results]
    random = evaluate(
        out / "paper-rnn", policy="random", rom=options.get("rom"), episodes=done.results[0].test.episodes
    )
    return [*ours, _row("random", random, None), *PUBLISHED]


def _draw_figures(out: Path, trials: list[Trial], force: bool) -> None:
    runs = {trial.name: open_run(out / trial.name) for trial in trials}
    panels = {"Reward in training": ["train_return"], "Reward with validation actions": ["reward"]}
    with writing(out / "figure3.png", _COMMAND, force=force) as scratch:
        draw_curves(scratch, {name: run.metrics() for name, run in runs.items()}, "steps", panels)
    with writing(out / "figure4.png", _COMMAND, force=force) as scratch:
        _draw_actions(scratch, runs["paper-rnn"].load("actions-played")[0]["counts"])


def _row(name: str, score: Score, steps: int | None) -> Row:
    pipe2, pipe3, pipe4 = (100 * (share or 0) for share in (score.pipe2, score.pipe3, score.pipe4))
    return Row(name, score.reward_mean, score.reward_std, pipe2, pipe3, pipe4, 100 * score.completion, steps)


def _draw_actions(path: Path, counts: np.ndarray) -> None:
    most = np.argsort(counts)[-15:]
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    axes.barh([actions.action_name(pad) for pad in actions.describe(most, 2)[0]], 100 * counts[most] / counts.sum())
    axes.set(title="Actions that paper-rnn played most in training", xlabel="Share of steps, %")
    save_figure(figure, path)
