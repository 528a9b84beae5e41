"""One network family that values an action from its description.

State and action are encoded apart and meet only in the head, so each distinct action is encoded once for a whole
batch. Shapes: B states, K actions on offer, U distinct actions, D numbers in a description.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from gymnasium.spaces import Box
from numpy.typing import ArrayLike
from torch import Tensor, nn

from pickset.rl.action_table import NOTHING
from pickset.rl.frames import FrameEncoder
from pickset.rl.settings import NetworkSettings

_FEATURE_SIZE = 0.05
_UNBOUNDED = 1e6
_FARTHEST = 10.0  # measured spreads from the centre, beyond which a number of the state is clipped
_DENSE = 12  # with up to this many actions for each one on offer, it is quicker to value them all


class _Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class _Gate(nn.Module):
    """An activation times a linear map, as in gated linear units (Dauphin et al., 2017). It begins as a factor of 1."""

    def __init__(self, activation: nn.Module, width: int) -> None:
        super().__init__()
        self.activation, self.factor = activation, nn.Linear(width, width)
        nn.init.zeros_(self.factor.weight)
        nn.init.ones_(self.factor.bias)

    def forward(self, x: Tensor) -> Tensor:
        return self.activation(x) * self.factor(x)


def _make_room_for_offset(network: QNetwork, weights: dict[str, Tensor], *_: object) -> None:
    network.offset = torch.zeros_like(network.scale) if "offset" in weights else None


class QNetwork(nn.Module):
    scale: Tensor
    centre: Tensor
    emphasis: Tensor
    offset: Tensor | None  # of the state; None unless units were measured

    def __init__(self, settings: NetworkSettings, state_shape: Sequence[int], description_size: int) -> None:
        super().__init__()
        self.settings, self.state_shape, self.description_size = settings, tuple(state_shape), description_size
        activation = nn.ReLU if settings.activation == "relu" else nn.LeakyReLU

        def layers(*widths: int, norm: bool = False) -> nn.Sequential:
            stack = nn.Sequential()
            for inputs, outputs in pairwise(widths):
                stack.extend([nn.Linear(inputs, outputs), *[nn.LayerNorm(outputs)] * norm, activation(inplace=True)])
            return stack

        self.register_buffer("scale", torch.ones(() if settings.convolutions else self.state_shape))
        self.register_buffer("centre", torch.zeros(description_size))
        self.register_buffer("emphasis", self._positional_bias())
        self.register_buffer("offset", None)
        self.register_load_state_dict_pre_hook(_make_room_for_offset)

        if settings.convolutions:
            self.convolutions = FrameEncoder(self.state_shape, settings.convolutions)
        width = self.convolutions.width if settings.convolutions else math.prod(self.state_shape)
        self.state_layers = layers(width, *settings.state_layers, norm=settings.layer_norm)
        for _ in range(settings.residual_layers):  # between the last linear map and its normalisation
            wide = settings.state_layers[-1]
            norm = [nn.LayerNorm(wide, elementwise_affine=False)] * settings.layer_norm
            bend = _Gate(activation(), wide) if settings.gated else activation(inplace=settings.layer_norm)
            block = _Residual(*norm, bend, nn.Linear(wide, wide))
            self.state_layers.insert(len(self.state_layers) - 1 - settings.layer_norm, block)
        if settings.previous_action:  # its own map, so that a few inputs are not drowned by thousands
            self.recall = nn.Linear(description_size, settings.state_layers[0], bias=False)
        width = (width, *settings.state_layers)[-1]
        if settings.recurrent:
            self.memory, width = nn.RNNCell(width, settings.recurrent), settings.recurrent

        widths = (description_size, *settings.action_layers)
        action_width = widths[-1]
        self.action_layers = layers(*widths)
        self._normalised = bool(settings.action_layers) and not settings.head_layers
        if self._normalised:
            # Features of one fixed, small size. Left free, they grow to fit each training action by itself.
            self.action_layers[-1] = nn.LayerNorm(action_width, elementwise_affine=False)
        if settings.head_layers:
            # The head's first layer reads both sides. Split in two, it needs no B x K copies of either.
            self.from_state = nn.Linear(width, settings.head_layers[0])
            self.from_action = nn.Linear(action_width, settings.head_layers[0], bias=False)
            self.head = nn.Sequential(
                activation(), *layers(*settings.head_layers), nn.Linear(settings.head_layers[-1], 1)
            )
        else:
            # Weights for the action's features, and before them the state's own value.
            self.from_state = nn.Linear(width, 1 + action_width)
            if self._normalised:
                self.from_state.weight.data.mul_(_FEATURE_SIZE)
                self.from_state.bias.data.zero_()

    def fit_ranges(self, state: Box, actions: Box) -> None:
        """Scale inputs by the bounds of their spaces. Unbounded numbers are left as they are."""
        bound = np.maximum(np.abs(state.low.astype(float)), np.abs(state.high.astype(float)))
        bound = np.where((bound > 0) & (bound < _UNBOUNDED), bound, 1)
        self.scale.copy_(torch.as_tensor(1 / (bound if self.scale.ndim else bound.max())))
        low, high = actions.low.min(0).astype(float), actions.high.max(0).astype(float)
        if self._normalised and ((high > low) & (high - low < _UNBOUNDED)).all():
            self.centre.copy_(torch.as_tensor((high + low) / 2))
            self.emphasis.mul_(torch.as_tensor(2 / (high - low)))

    def set_units(self, state: tuple[ArrayLike, ArrayLike], description: tuple[ArrayLike, ArrayLike]) -> None:
        """Scale inputs by a measured centre and spread, in place of their bounds."""
        state_centre, state_spread, centre, spread = map(torch.as_tensor, (*state, *description))
        self.offset = state_centre.to(self.scale)
        self.scale.copy_(1 / state_spread)
        self.centre.copy_(centre)
        self.emphasis.copy_(self._positional_bias() / spread)

    def _positional_bias(self) -> Tensor:
        second_half = torch.arange(self.description_size) >= self.description_size // 2
        return 1.0 + second_half * self.settings.positional_bias

    def encode(self, state: Tensor, previous: Tensor, hidden: Tensor, table: Tensor) -> Tensor:
        """B x features. For a recurrent network they are also the next hidden state."""
        device = state.device.type
        precision = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
        if self.settings.convolutions:
            # Bytes go in as they are, which is much quicker. They cannot lie far from 0.
            shifted = state if self.offset is None or state.element_size() == 1 else (state - self.offset).float()
            x = self.convolutions(shifted, self.scale, precision)
        elif self.offset is None:
            x = (state.to(precision) * self.scale.to(precision)).flatten(1)
        else:
            x = ((state - self.offset) * self.scale).clamp(-_FARTHEST, _FARTHEST).to(precision).flatten(1)
        for depth, layer in enumerate(self.state_layers):
            x = layer(x)
            if depth == 0 and self.settings.previous_action:
                x = x + self.recall(self._recalled(table, previous))
        return (self.memory(x, hidden) if self.settings.recurrent else self.from_state(x)).float()

    def _recalled(self, table: Tensor, previous: Tensor) -> Tensor:
        if self.offset is None:
            return table[previous]
        return (table[previous] - self.centre) * self.emphasis * (previous != NOTHING)[:, None]

    def state_values(self, features: Tensor) -> Tensor:
        """B values of the states themselves. Only PPO trains them as such."""
        return (self.from_state(features) if self.settings.recurrent else features)[:, 0]

    def values(self, features: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        """B x K values of the actions `table[ids]`, and minus infinity where an id is negative."""
        known, state = ids.clamp(min=0).long(), self.from_state(features) if self.settings.recurrent else features
        whole_table = 3 * len(table) <= ids.numel()
        actions = self.action_layers(((table if whole_table else table[known]) - self.centre) * self.emphasis)
        if self._normalised:
            actions = actions * _FEATURE_SIZE

        def offered(rows: Tensor) -> Tensor:
            return nn.functional.embedding(known, rows) if whole_table else rows

        if self.settings.head_layers:
            values = self.head(state[:, None] + offered(self.from_action(actions)))[..., 0]
        elif whole_table and len(table) > _DENSE * ids.shape[1] and state.is_cpu:
            from pickset.rl.products import offered_products  # Numba is slow to import, and small tables need none

            values = state[:, :1] + offered_products(state[:, 1:], actions, known)
        elif whole_table:
            values = state[:, :1] + (state[:, 1:] @ actions.T).gather(1, known)
        else:
            values = state[:, :1] + (state[:, None, 1:] * actions).sum(-1)
        return values + (1 - (ids + 1).clamp(max=1).float().reciprocal())  # 0 or minus infinity, without branches
