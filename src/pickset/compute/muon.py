"""Muon (Jordan et al., 2024) for a network or an ensemble.

PyTorch's own would treat all members' matrices as one, and insists on bfloat16, which most processors only emulate.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT

_MOMENTUM = 0.95
_NARROWEST = 16
_LIKE_ADAM = 0.2  # the size of a typical AdamW step, so that one rate serves both kinds of weight


def orthogonalised(matrices: Tensor) -> Tensor:
    """Each of (M, rows, columns) with its singular values moved close to 1, by five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.AdamW):
    """Orthogonalised momentum for each member's matrices, and AdamW for vectors and narrow matrices.

    Of several parameter groups, all but the first are left to AdamW.
    """

    def __init__(
        self, weights: ParamsT, weight_decay: float, members: int = 1, precision: torch.dtype = torch.float32
    ) -> None:
        super().__init__(weights, betas=(0.9, 0.98), weight_decay=weight_decay, fused=True)
        self.members, self.precision = members, precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group, by_shape = self.param_groups[0], defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None and weight.dim() == 2:
                by_shape[len(weight) // self.members, weight.shape[1]].append(weight)
        for shape, weights in by_shape.items():  # together, since a GPU spends longer starting an operation than on it
            if min(shape) < _NARROWEST:
                continue
            for weight in weights:
                if not (state := self.state[weight]):
                    state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))  # AdamW restores a `step`
            momenta, slopes = [self.state[each]["momentum"] for each in weights], [each.grad for each in weights]
            torch._foreach_lerp_(momenta, slopes, 1 - _MOMENTUM)
            torch._foreach_lerp_(slopes, momenta, _MOMENTUM)
            change = orthogonalised(torch.cat(slopes).view(-1, *shape).to(self.precision)).float()
            torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
            size = group["lr"] * _LIKE_ADAM * max(shape) ** 0.5
            torch._foreach_sub_(weights, change.reshape(len(weights), -1, shape[1]).unbind(), alpha=size)
            for weight in weights:
                weight.grad = None
        super().step()
