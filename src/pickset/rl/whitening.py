"""An optimiser for layers whose inputs are strongly correlated, as neighbouring tiles and pixels are."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from pickset.compute.devices import fast_arithmetic
from pickset.rl.networks import QNetwork

_WIDEST = 1024  # inputs of a layer, beyond which whitening costs more than it gains
_MOMENTUM, _MEMORY, _DAMPING = 0.9, 0.98, 0.1
_MEASURE_EVERY, _INVERT_EVERY = 4, 64  # updates


def whitenable(network: QNetwork) -> list[nn.Parameter]:
    """The weights of the state encoder's layers that are narrow enough."""
    encoder = (p for name, p in network.named_parameters() if name.startswith(("convolutions", "state_layers")))
    return [weight for weight in encoder if weight.ndim > 1 and weight[0].numel() <= _WIDEST]


class Whitened(torch.optim.Optimizer):
    """Momentum, with the correlation between a layer's inputs divided out, in the manner of Shampoo and K-FAC.

    Adam scales each weight by itself, so the ground under Mario, present in every state, drowns the rare tiles that
    decide a jump. Each step changes the weights by `lr`, as a root mean square.
    """

    def __init__(self, weights: Iterable[Tensor], lr: float) -> None:
        super().__init__(weights, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            gradient, state = weight.grad.flatten(1), self.state[weight]
            if not state:
                square = gradient.new_zeros(gradient.shape[1], gradient.shape[1])
                state.update(step=torch.zeros(()), momentum=torch.zeros_like(gradient), covariance=square)
            count = int(state["step"])
            state["step"] += 1
            state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
            if count % _MEASURE_EVERY == 0:
                state["covariance"].addmm_(gradient.T, gradient, beta=_MEMORY)
            if count % _INVERT_EVERY == 0 or count in (4, 16):
                damped = state["covariance"] / (state["covariance"].diagonal().mean() + 1e-30)
                damped.diagonal().add_(_DAMPING)
                state["whitener"] = torch.cholesky_inverse(torch.linalg.cholesky(damped))
            with fast_arithmetic(weight.device):
                change = (gradient.lerp(state["momentum"], _MOMENTUM) @ state["whitener"]).float()
            size = change.norm() / change.numel() ** 0.5
            weight.sub_((change * (group["lr"] / (size + 1e-30))).view(weight.shape))
