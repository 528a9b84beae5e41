"""The dot product of each state with each action that it is offered, on a processor.

PyTorch has no quick way: it would multiply by the whole table, or copy the actions' features B x K times.
Shapes: B states, K actions on offer, U distinct actions, F features.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from pickset.compute.kernels import kernel


@kernel
def _multiply(states: np.ndarray, actions: np.ndarray, ids: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(ids)):
        for slot in range(ids.shape[1]):
            state, action, total = states[row], actions[ids[row, slot]], np.float32(0)
            for feature in range(len(state)):
                total += state[feature] * action[feature]
            out[row, slot] = total


@kernel
def _add_scaled(total: np.ndarray, part: np.ndarray, factor: float) -> None:
    for feature in range(len(total)):
        total[feature] += factor * part[feature]


@kernel
def _gradients(
    states: np.ndarray,
    actions: np.ndarray,
    ids: np.ndarray,
    slopes: np.ndarray,
    of_states: np.ndarray,
    of_actions: np.ndarray,
) -> None:
    for row in range(len(ids)):
        for slot in range(ids.shape[1]):
            action, slope = ids[row, slot], slopes[row, slot]
            _add_scaled(of_states[row], actions[action], slope)
            _add_scaled(of_actions[action], states[row], slope)


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


class _Products(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, actions: Tensor, ids: Tensor) -> Tensor:
        context.save_for_backward(states, actions, ids)
        out = states.new_empty(ids.shape)
        _multiply(*_arrays(states, actions, ids, out))
        return out

    @staticmethod
    def backward(context: Any, slopes: Tensor) -> tuple[Tensor, Tensor, None]:
        states, actions, ids = context.saved_tensors
        of_states, of_actions = states.new_zeros(states.shape), actions.new_zeros(actions.shape)
        _gradients(*_arrays(states, actions, ids, slopes, of_states, of_actions))
        return of_states, of_actions, None


def offered_products(states: Tensor, actions: Tensor, ids: Tensor) -> Tensor:
    """B x K products of `states` (B x F) with the rows `ids` (B x K) of `actions` (U x F). It has a gradient."""
    return _Products.apply(states, actions, ids)
