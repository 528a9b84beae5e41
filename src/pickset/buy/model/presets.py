"""Named settings of the one network family: `default`, and one preset for each learned row of the paper's Table 3."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import msgspec

from pickset.errors import PicksetError

# Checked when a run's settings are read, before any memory is set aside for them.
Few = Annotated[int, msgspec.Meta(ge=1, le=64)]
Width = Annotated[int, msgspec.Meta(ge=1, le=2048)]


@dataclass(frozen=True)
class Shape:
    """Which parts the Sequence Reasoner has, and their sizes. The defaults are the paper's."""

    members: Few = 1  # networks trained side by side, whose probabilities are averaged
    embedding: Literal["cbow", "attributes"] = "cbow"
    embedding_width: Width = 30
    attention_width: Width = 512
    width: Width = 512
    facts: bool = False  # also see `features.Facts`
    rae: bool = True  # the round attribute encoder
    memory: Few = 30  # how many earlier rounds it reads
    gates: Literal["none", "hard", "soft"] = "hard"
    gate_widths: tuple[Width, ...] = (512, 1024, 512)
    decoder: Literal["lstm", "bundle"] = "lstm"  # an item at each step, or a whole category in one step
    sees_cash: bool = False  # whether an LSTM is told the cash left at each step, or only masked by it
    multi_task: bool = True  # a decoder for each category, or one for all
    dropout: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.1
    beam: Width = 1


@dataclass(frozen=True)
class Schedule:
    """How it learns. `reptile` is the paper's Algorithm 1 with its self-critical loss; a step of it is one match."""

    method: Literal["likelihood", "reptile"] = "reptile"
    steps: int = 6000
    rate: float = 5e-4
    checks: int = 12  # how often validation is scored and the run saved
    patience: int = 5  # checks without a gain before it stops
    outer_rate: float = 0.1
    batch: int = 256
    epochs: int = 2  # a small table gets fewer `steps`, to stay within this many passes
    weight_decay: float = 0.0
    warm_steps: int = 0  # how many of a `reptile` run's first `steps` learn by likelihood instead, a `batch` each
    warm_rate: float = 1.5e-3
    reward: Literal["category", "purchase"] = "category"  # what a decoder's F1 is taken over in the self-critical loss


@dataclass(frozen=True)
class Preset:
    shape: Shape
    schedule: Schedule


_DEFAULT = Preset(
    Shape(
        members=4,
        embedding="attributes",
        embedding_width=16,
        attention_width=32,
        width=128,
        facts=True,
        memory=16,
        gates="soft",
        gate_widths=(),
        decoder="bundle",
        dropout=0.3,
        beam=48,
    ),
    Schedule("likelihood", steps=800, rate=8e-3, checks=4, epochs=15, weight_decay=0.1),
)


FINE_TUNING = replace(_DEFAULT.schedule, steps=300, rate=3e-4, epochs=6)


# The authors' inner rate of 5e-4 is for random weights. After a warm start it would undo more than it teaches.
_PAPER_SCHEDULE = Schedule(rate=5e-5, outer_rate=0.5, epochs=14, warm_steps=600, reward="purchase")


def _paper(**parts: object) -> Preset:
    return Preset(replace(Shape(sees_cash=True), **parts), _PAPER_SCHEDULE)  # type: ignore[arg-type]


PRESETS = {
    "default": _DEFAULT,
    "paper-single": _paper(multi_task=False, rae=False),
    "paper-single-rae": _paper(multi_task=False),
    "paper-multi-nogate": _paper(gates="none", rae=False),
    "paper-multi-nogate-rae": _paper(gates="none"),
    "paper-multi": _paper(rae=False),
    "paper-multi-rae": _paper(),
}


def find_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise PicksetError(f"There is no preset {name!r}. Use one of {', '.join(PRESETS)}.")
    return PRESETS[name]
