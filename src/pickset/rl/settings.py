"""Everything that shapes a network or its training. A step is one action in one environment."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from pickset.errors import PicksetError


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if not getattr(settings, name) > 0:
            raise PicksetError(f"{name} must be above 0, not {getattr(settings, name)}.")


@dataclass(frozen=True)
class NetworkSettings:
    convolutions: tuple[tuple[int, int, int], ...] = ()  # channels, kernel, stride; for states of stacked frames
    state_layers: tuple[int, ...] = (256, 256)
    recurrent: int = 0  # width of a tanh RNN after the state layers
    action_layers: tuple[int, ...] = (64, 31)
    head_layers: tuple[int, ...] = ()  # an MLP over state and action features side by side; empty for a dot product
    activation: Literal["relu", "leaky"] = "relu"
    layer_norm: bool = True
    positional_bias: bool = False  # double the second half of each description
    previous_action: bool = False  # the state layers also read the description of the last action taken
    residual_layers: int = 0  # further layers as wide as the last of state_layers, each added to its own input

    def __post_init__(self) -> None:
        sizes = chain(self.state_layers, self.action_layers, self.head_layers, *self.convolutions)
        if min(sizes, default=1) < 1 or min(self.recurrent, self.residual_layers) < 0:
            raise PicksetError("A layer's sizes must be above 0. To do without a layer, leave it out.")
        if (self.previous_action or self.residual_layers) and not self.state_layers:
            raise PicksetError("previous_action and residual_layers build on state_layers. Give at least one.")


@dataclass(frozen=True)
class LearnerSettings:
    network: NetworkSettings = field(default_factory=NetworkSettings)
    discount: float = 0.97
    n_steps: int = 4  # rewards added up before bootstrapping
    huber: float = 10.0  # errors beyond this count linearly; small values make rare disasters look harmless
    learning_rate: float = 1e-3
    whiten: bool = False  # divide out correlations between the state's numbers; worth its cost for tiles and pixels
    rate_halved_at: int = 0  # steps; the rate falls as 1 / (1 + steps / this), or not at all for 0
    batch_size: int = 256
    steps_per_update: int = 16
    replay_size: int = 200_000
    warm_up: int = 1_000  # steps before the first update
    target_every: int = 2_000  # steps between copies to the target network
    average_over: int = 100  # the agent that is kept is a moving average over about this many updates; 1 for none
    temperature: float = 0.02  # of softmax exploration; environments get from a hundredth of it up to all of it
    epsilon_start: float = 1.0  # share of uniformly random actions
    epsilon_floor: float = 0.02
    epsilon_decay: float = 0.9998
    epsilon_decays_per: Literal["step", "episode"] = "step"
    entropy: float = 0.0  # weight of entropy regularisation: the bootstrap becomes a soft maximum at this temperature
    munchausen: float = 0.0  # share of that weight moved to KL regularisation (Vieillard et al., 2020)
    validate_every: int = 10_000  # steps between validations and checkpoints

    def __post_init__(self) -> None:
        require_positive(self, "n_steps", "huber", "learning_rate", "batch_size", "steps_per_update", "replay_size")
        require_positive(self, "target_every", "average_over", "validate_every")
        for name in ("discount", "epsilon_start", "epsilon_floor", "epsilon_decay", "munchausen"):
            if not 0 <= getattr(self, name) <= 1:
                raise PicksetError(f"{name} must be from 0 to 1, not {getattr(self, name)}.")
        if self.munchausen and not self.entropy:
            raise PicksetError("munchausen is a share of the entropy weight. Set entropy too, for example to 0.02.")


@dataclass(frozen=True)
class PPOSettings:
    network: NetworkSettings = field(default_factory=lambda: NetworkSettings(state_layers=(256,), residual_layers=3))
    discount: float = 0.985
    gae_lambda: float = 0.9  # how far an advantage looks ahead before it trusts the value estimate
    rollout: int = 32  # steps of each environment between updates
    epochs: int = 1  # passes over a rollout
    batch_size: int = 4096
    clip: float = 0.2  # how far an action's probability may move, as a share, before its gradient stops
    value_weight: float = 0.5
    learning_rate: float = 2e-3
    weight_decay: float = 0.01
    rate_halved_at: int = 0  # steps; the rate falls as 1 / (1 + steps / this), or not at all for 0
    cooldown: float = 0.3  # the last share of the budget, over which the rate falls to 0
    entropy: float = 0.02  # weight of the entropy bonus at the full rate
    final_entropy: float = 0.002  # and at a rate of 0
    average_over: int = 1  # the agent that is kept is a moving average over about this many updates; 1 for none
    validate_every: int = 1_048_576  # steps between validations and checkpoints

    def __post_init__(self) -> None:
        require_positive(self, "rollout", "epochs", "batch_size", "clip", "learning_rate")
        require_positive(self, "average_over", "validate_every")
