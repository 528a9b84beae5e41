"""Named settings for training, and overrides of any one of them."""

import difflib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import msgspec

from pickset.errors import PicksetError
from pickset.rl.settings import LearnerSettings, NetworkSettings, PPOSettings, require_positive

_TILE_LEARNER = LearnerSettings(
    learning_rate=1.5e-3,
    whiten=True,
    batch_size=1024,
    steps_per_update=512,
    replay_size=400_000,
    warm_up=10_000,
    target_every=12_800,
    rate_halved_at=2_000_000,
    temperature=0.07,
    epsilon_decay=1 - 2e-5,
    epsilon_floor=0.005,
    validate_every=256_000,
)


@dataclass(frozen=True)
class Settings:
    preset: str = "default"
    level: str = "1-1"  # validated on, and trained on unless every game plays generated levels
    start_from: str = ""  # a shipped agent or a run folder, whose weights training begins with
    seed: int = 0
    split_seed: int = 0

    observation: Literal["tiles", "nearby", "nearby+place", "pixels"] = "tiles"
    actions: Literal["train", "test", "right-only", "simple", "complex"] = "train"  # what it trains on
    presses: int = 2
    hold_out: Literal["actions", "combinations"] = "actions"
    descriptions: Literal["buttons", "learned"] = "buttons"

    games: int = 512  # played side by side
    offer: int = 64
    smallest_offer: int = 12  # each training episode offers between this many actions and `offer`
    offer_each_step: bool = False
    sufficient_sets: bool = True
    noop: bool = True
    sticky: float = 0.3  # games are from not at all to this sticky
    random_start: int = 30
    practice: bool = True  # reward and restarts from a map of the level; otherwise Eq. 1 and the paper's growing clock
    retry: float = 0.7  # in practice, the chance to go back to shortly before a failure
    death: float = 1.0  # what one costs in practice, where 100 pixels of progress earn 1
    lead_in: bool = False  # in practice, search a short way on from a start where Mario is stuck
    # A beginner learns to stand still if death is dear, and is stuck too often to be led in. So over these first steps
    # the cost of a death rises from 1, and there is no lead-in.
    daring_steps: int = 0
    generated_share: float = 0.0  # of the games; each of these plays one generated level after another
    hardness: float = 1.0  # their difficulty is the largest of this many even draws from 0 to 1
    reward_scale: float = 1.0  # the learner's unit of reward; metrics are not scaled

    validation_episodes: int = 64
    # Validation completion at which training stops: plain, with 16 on offer, and sticky. A 0 skips that condition.
    stop_at: tuple[float, float, float] = (0.99, 0.94, 0.92)

    learner: LearnerSettings = _TILE_LEARNER
    ppo: PPOSettings | None = None  # if given, PPO learns in place of `learner`'s Double DQN
    teacher_share: float = 0.0  # of the budget, for a Double DQN agent on tiles that then teaches this one

    def __post_init__(self) -> None:
        require_positive(self, "games", "validation_episodes", "reward_scale")
        if not 0 <= self.teacher_share < 1 or (self.teacher_share and self.observation != "pixels"):
            raise PicksetError("teacher_share must be from 0 to under 1, and above 0 only if observation is pixels.")


_PAPER_CONVOLUTIONS = ((32, 8, 4), (64, 4, 2), (64, 3, 1))
_PAPER = Settings(
    observation="pixels",
    games=32,
    smallest_offer=8,
    sticky=0.0,
    random_start=0,
    practice=False,
    reward_scale=0.01,
    validation_episodes=32,
    stop_at=(0.99, 0, 0),
    learner=LearnerSettings(
        discount=0.95,
        huber=1.0,
        learning_rate=5e-4,
        whiten=True,
        rate_halved_at=1_000_000,
        batch_size=64,
        steps_per_update=32,
        replay_size=30_000,
        warm_up=64,
        target_every=2_000,
        average_over=400,
        temperature=0.05,
        epsilon_decay=0.95,
        epsilon_decays_per="episode",
        validate_every=32_000,
    ),
)
_PAPER_RNN = {
    "state_layers": (),
    "recurrent": 64,
    "action_layers": (32, 32),
    "head_layers": (32, 32),
    "positional_bias": True,
}
_LONG_LEARNER = {
    "learning_rate": 3e-4,
    "memory_rate": 0.1,
    "saturation": 0.01,
    "replay_size": 250_000,
    "prioritised": True,
    "average_over": 1500,
    "epsilon_floor": 0.005,
    "validate_every": 64_000,
}
# The presets get by on few updates with several aids. These changes take them away, and leave the authors' learner.
PAPER_LEARNER = {
    "reward_scale": 1.0,
    "smallest_offer": 64,
    "learner.discount": 0.9,
    "learner.n_steps": 1,
    "learner.whiten": False,
    "learner.rate_halved_at": 0,
    "learner.target_every": 5_000,
    "learner.average_over": 1,
    "learner.temperature": 0.0,
}


def _paper(preset: str, network: dict[str, Any], learner: dict[str, Any], **settings: Any) -> Settings:
    shape = NetworkSettings(convolutions=_PAPER_CONVOLUTIONS, layer_norm=False, **network)
    return replace(_PAPER, preset=preset, learner=replace(_PAPER.learner, network=shape, **learner), **settings)


_TILE_PPO = PPOSettings(
    network=NetworkSettings(state_layers=(128,), residual_layers=1),
    discount=0.97,
    rollout=16,
    epochs=2,
    share=0.5,
    batch_size=2048,
    learning_rate=4e-3,
    rate_halved_at=8_000_000,
    cooldown=0.4,
    entropy=0.01,
    final_entropy=0.001,
    barrier=0.5,
    average_over=50,
    validate_every=2**19,
)
_LEVELS_PPO = PPOSettings(
    network=NetworkSettings(state_layers=(256,), residual_layers=3, gated=True),
    discount=0.993,
    gae_lambda=0.9,
    rollout=32,
    epochs=1,
    share=1 / 3,
    batch_size=4096,
    learning_rate=1.5e-3,
    cooldown=0.4,
    entropy=0.01,
    final_entropy=0.002,
    barrier=0.5,
    average_over=200,
    validate_every=2**22,
)
_ZERO_SHOT = Settings(
    preset="zero-shot",
    level="all",
    observation="nearby",
    games=1024,
    offer=16,
    smallest_offer=16,
    sticky=0.0,
    retry=0.8,
    death=8.0,
    daring_steps=40_000_000,
    generated_share=1.0,
    hardness=2.5,
    reward_scale=0.5,
    validation_episodes=256,
    stop_at=(0, 0, 0),
    ppo=_LEVELS_PPO,
)
_ALL = (
    Settings(ppo=_TILE_PPO),
    _ZERO_SHOT,
    replace(
        _ZERO_SHOT,
        preset="all-levels",
        observation="nearby+place",
        generated_share=0.125,
        lead_in=True,
        start_from="zero-shot",
        daring_steps=0,
    ),
    Settings(
        preset="pixels",
        observation="pixels",
        games=64,
        stop_at=(0.99, 0, 0),
        teacher_share=0.25,
        learner=LearnerSettings(
            network=NetworkSettings(convolutions=((32, 4, 4), (32, 3, 2)), previous_action=True),
            n_steps=1,
            whiten=True,
            batch_size=128,
            steps_per_update=64,
            replay_size=60_000,
            rate_halved_at=400_000,
            average_over=300,
            epsilon_decay=1 - 1e-5,
            epsilon_floor=0.0,
            validate_every=128_000,
        ),
    ),
    _paper(
        "paper-baseline",
        {"state_layers": (512,), "action_layers": ()},
        {"batch_size": 32, "epsilon_decay": 0.99, "epsilon_decays_per": "step"},
        actions="simple",
        validation_episodes=1,  # nothing is random
    ),
    _paper(
        "paper-ff",
        {"state_layers": (512, 70), "action_layers": (30, 30), "head_layers": (32,), "activation": "leaky"},
        {},
        noop=False,
    ),
    _paper("paper-rnn", _PAPER_RNN, {}),
    _paper("paper-rnn-long", _PAPER_RNN, _LONG_LEARNER, offer=32, smallest_offer=6, validation_episodes=64),
)
PRESETS = {settings.preset: settings for settings in _ALL}


def paper_schedule(preset: str) -> dict[str, Any]:
    """What gives a `paper-*` preset the authors' learner, one game, an update at every step and their rate."""
    rate = {"paper-baseline": 2.5e-4, "paper-ff": 1e-3, "paper-rnn": 5e-5}[preset]
    return PAPER_LEARNER | {"games": 1, "learner.steps_per_update": 1, "learner.learning_rate": rate}


def make_settings(preset: str = "default", changes: Mapping[str, Any] | None = None) -> Settings:
    """A preset with some settings changed, such as `{"presses": 3, "ppo.learning_rate": 0.001}`.

    `learner` holds Double DQN's settings, so a change to one of them chooses that learner, unless `ppo` is given too.
    """
    if preset not in PRESETS:
        raise PicksetError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
    tree = json.loads(msgspec.json.encode(PRESETS[preset]))
    changes = changes or {}
    if {path.partition(".")[0] for path in changes} & {"learner", "ppo"} == {"learner"}:
        tree["ppo"] = None
    for path, value in changes.items():
        if path not in (known := dict(_places(tree))):
            alike = [name for name in known if name.endswith(f".{path}")] or difflib.get_close_matches(path, known)
            hint = f"Did you mean {alike[0]}?" if alike else "A run's run.json lists them all."
            raise PicksetError(f"There is no setting {path!r}. {hint}")
        known[path][path.rpartition(".")[2]] = value
    try:
        return msgspec.convert(tree, Settings)
    except msgspec.ValidationError as error:
        raise PicksetError(f"A setting has the wrong kind of value: {error}.") from error


def _places(branch: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Each setting's full name, and the branch that holds it."""
    for name, value in branch.items():
        yield prefix + name, branch
        if isinstance(value, dict):
            yield from _places(value, f"{prefix}{name}.")
