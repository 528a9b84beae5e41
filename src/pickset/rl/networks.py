"""One network family that values an action from its description.

State and action are encoded apart and meet only in the head, so each distinct action is encoded once for a whole
batch. Shapes: B states, K actions on offer, U distinct actions, D numbers in a description.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import pairwise

import torch
from torch import Tensor, nn

from pickset.rl.settings import NetworkSettings


def fast_arithmetic(device: torch.device) -> AbstractContextManager:
    """bfloat16 for the state encoder on processors that have it, where it is about four times faster."""
    native = torch.cpu._is_avx512_bf16_supported() if device.type == "cpu" else torch.cuda.is_bf16_supported(False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


class QNetwork(nn.Module):
    scale: Tensor
    emphasis: Tensor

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
        self.register_buffer("emphasis", torch.ones(description_size))
        self.emphasis[description_size // 2 :] += settings.positional_bias

        self.convolutions, channels = nn.Sequential(), self.state_shape[0]
        for outputs, size, stride in settings.convolutions:
            self.convolutions.extend([nn.Conv2d(channels, outputs, size, stride), nn.ReLU(inplace=True)])
            channels = outputs
        width = self.convolutions(torch.zeros(1, *self.state_shape)).numel()
        self.convolutions.to(memory_format=torch.channels_last)
        self.state_layers = layers(width, *settings.state_layers, norm=settings.layer_norm)
        if settings.previous_action:  # its own map, so that a few inputs are not drowned by thousands
            self.recall = nn.Linear(description_size, settings.state_layers[0], bias=False)
        width = (width, *settings.state_layers)[-1]
        if settings.recurrent:
            self.memory, width = nn.RNNCell(width, settings.recurrent), settings.recurrent

        self.action_layers = layers(description_size, *settings.action_layers)
        action_width = (description_size, *settings.action_layers)[-1]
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

    def encode(self, state: Tensor, previous: Tensor | None = None, hidden: Tensor | None = None) -> Tensor:
        """B x features. For a recurrent network they are also the next hidden state."""
        if self.settings.convolutions:
            device = state.device.type
            precision = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
            x = torch.stack(state.unbind(1), -1).permute(0, 3, 1, 2).to(precision) * self.scale  # channels last
            x = self.convolutions(x).permute(0, 2, 3, 1).flatten(1)
        else:
            x = (state * self.scale).flatten(1)
        for depth, layer in enumerate(self.state_layers):
            x = layer(x)
            if depth == 0 and self.settings.previous_action:
                x = x + self.recall(previous)
        return (self.memory(x, hidden) if self.settings.recurrent else x).float()

    def values(self, features: Tensor, table: Tensor, ids: Tensor) -> Tensor:
        """B x K values of the actions `table[ids]`, and minus infinity where an id is negative."""
        known, state = ids.clamp(min=0).long(), self.from_state(features)
        whole_table = 4 * len(table) <= ids.numel() and len(table) <= 2048
        actions = self.action_layers((table if whole_table else table[known]) * self.emphasis)
        if self.settings.head_layers:
            actions = self.from_action(actions)
            values = self.head(state[:, None] + (actions[known] if whole_table else actions))[..., 0]
        elif whole_table:
            values = state[:, :1] + (state[:, 1:] @ actions.T).gather(1, known)
        else:
            values = state[:, :1] + (state[:, None, 1:] * actions).sum(-1)
        return values.masked_fill(ids < 0, -torch.inf)
