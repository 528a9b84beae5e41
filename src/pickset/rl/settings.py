"""Everything that shapes a network or its training. A step is one action in one environment."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Annotated, Any, Literal, get_args, get_origin

import numpy as np

from pickset.errors import PicksetError
from pickset.runs.numbers import LARGEST, positive, real, whole

_MOST_LAYERS = 64

# Each kind of number carries the check that its values pass, and that check's limits.
Count = Annotated[int, whole, 1, LARGEST]
CountOrZero = Annotated[int, whole, 0, LARGEST]
Width = Annotated[int, whole, 1, 8192]
Rows = Annotated[int, whole, 1, 2**20]
Few = Annotated[int, whole, 1, 1000]
Share = Annotated[float, real, 0, 1]
Weight = Annotated[float, real, 0, 1e6]
Rate = Annotated[float, positive, 1]


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        positive(name, getattr(settings, name))


def _checked(name: str, kind: Any, value: Any) -> Any:
    """`value` as a plain `kind`, so that whatever is accepted can be stored and read back."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        check, *limits = parts[1:]
        return check(name, value, *limits)
    if origin is tuple:
        sizes = range(_MOST_LAYERS + 1) if parts[-1] is ... else [len(parts)]
        if isinstance(value, tuple | list | np.ndarray) and len(value) in sizes:
            return tuple(_checked(name, parts[0], item) for item in value)
        wanted = f"a list of {'up to ' * (len(sizes) > 1)}{sizes[-1]} entries"
    elif is_dataclass(kind) and isinstance(kind, type):
        if isinstance(value, kind):
            return value
        wanted = f"a {kind.__name__}"
    else:
        choices = parts or (False, True)  # a Literal or a bool
        if np.isscalar(value) and value in choices:
            return choices[choices.index(value)]
        wanted = " or ".join(map(repr, choices))
    raise PicksetError(f"{name} must be {wanted}, not {value!r}.")


def _check(settings: Any) -> None:
    for each in fields(settings):
        object.__setattr__(settings, each.name, _checked(each.name, each.type, getattr(settings, each.name)))


@dataclass(frozen=True)
class NetworkSettings:
    convolutions: tuple[tuple[Width, Width, Width], ...] = ()  # channels, kernel, stride; for stacked frames
    state_layers: tuple[Width, ...] = (256, 256)
    recurrent: Annotated[int, whole, 0, 8192] = 0  # width of a tanh RNN after the state layers
    action_layers: tuple[Width, ...] = (64, 31)
    head_layers: tuple[Width, ...] = ()  # an MLP over state and action features side by side; empty for a dot product
    activation: Literal["relu", "leaky"] = "relu"
    layer_norm: bool = True
    positional_bias: bool = False  # double the second half of each description
    previous_action: bool = False  # the state layers also read the description of the last action taken
    residual_layers: Annotated[int, whole, 0, _MOST_LAYERS] = 0  # after state_layers, each added to its own input
    gated: bool = False  # each residual layer multiplies its activations by a linear map of its input

    def __post_init__(self) -> None:
        _check(self)
        if (self.previous_action or self.residual_layers) and not self.state_layers:
            raise PicksetError("previous_action and residual_layers build on state_layers. Give at least one.")


@dataclass(frozen=True)
class LearnerSettings:
    """Of Double DQN."""

    network: NetworkSettings = field(default_factory=NetworkSettings)
    discount: Share = 0.97
    n_steps: Few = 4  # rewards added up before bootstrapping
    huber: Annotated[float, positive] = 10.0  # errors beyond this count linearly, which makes rare disasters look mild
    learning_rate: Rate = 1e-3
    whiten: bool = False  # divide out correlations between the state's numbers; worth its cost for tiles and pixels
    memory_rate: Rate = 1.0  # of the RNN's input weights, as a share; with thousands of inputs, a full step is huge
    saturation: Weight = 0.0  # weight of a penalty on RNN units near 1 or -1, through which no gradient passes
    rate_halved_at: CountOrZero = 0  # steps; the rate falls as 1 / (1 + steps / this), or not at all for 0
    batch_size: Rows = 256
    steps_per_update: Count = 16
    replay_size: Annotated[int, whole, 1, 10**9] = 200_000
    prioritised: bool = False  # replay a step the more often, the larger its last error (Schaul et al., 2016)
    warm_up: CountOrZero = 1_000  # steps before the first update
    target_every: Count = 2_000  # steps between copies to the target network
    average_over: Count = 100  # the agent that is kept is a moving average over about this many updates; 1 for none
    temperature: Weight = 0.02  # of softmax exploration; environments get from a hundredth of it up to all of it
    epsilon_start: Share = 1.0  # share of uniformly random actions
    epsilon_floor: Share = 0.02
    epsilon_decay: Share = 0.9998
    epsilon_decays_per: Literal["step", "episode"] = "step"
    entropy: Weight = 0.0  # weight of entropy regularisation: the bootstrap becomes a soft maximum at this temperature
    munchausen: Share = 0.0  # share of that weight moved to KL regularisation (Vieillard et al., 2020)
    validate_every: Count = 10_000  # steps between validations and checkpoints
    description_megabytes: Count = 128  # replay drops its oldest steps to keep its distinct descriptions within this

    def __post_init__(self) -> None:
        _check(self)
        if self.munchausen and not self.entropy:
            raise PicksetError("munchausen is a share of the entropy weight. Set entropy too, for example to 0.02.")


@dataclass(frozen=True)
class PPOSettings:
    """Of PPO. The defaults suit a few dozen environments; docs/rl-reference.md has those for a thousand."""

    network: NetworkSettings = field(default_factory=lambda: NetworkSettings(state_layers=(64, 64)))
    discount: Share = 0.98
    gae_lambda: Share = 0.9  # how far an advantage looks ahead before it trusts the value estimate
    rollout: Rows = 32  # steps of each environment between updates
    epochs: Few = 4  # passes over a rollout
    share: Rate = 1.0  # of its steps that each pass learns from; under 1, mostly the surprising ones
    batch_size: Rows = 256
    clip: Rate = 0.2  # how far an action's probability may move, as a share, before its gradient stops
    value_weight: Weight = 0.5
    learning_rate: Rate = 2e-3
    weight_decay: Share = 0.01
    rate_halved_at: CountOrZero = 0  # steps; the rate falls as 1 / (1 + steps / this), or not at all for 0
    cooldown: Share = 0.3  # the last share of the budget, over which the rate falls to 0
    entropy: Weight = 0.02  # weight of the entropy bonus at the full rate
    final_entropy: Weight = 0.002  # and at a rate of 0
    barrier: Weight = 0.0  # as a share of that weight: a bonus on the mean log-chance, so that no action dies out
    average_over: Count = 1  # the agent that is kept is a moving average over about this many updates; 1 for none
    validate_every: Count = 20_000  # steps between validations and checkpoints

    def __post_init__(self) -> None:
        _check(self)
