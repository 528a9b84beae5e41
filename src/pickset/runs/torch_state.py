"""Torch modules and optimisers as plain named arrays, so that nothing is pickled."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import torch

from pickset.errors import PicksetError
from pickset.runs.tensors import Arrays


def module_arrays(module: torch.nn.Module, prefix: str = "") -> Arrays:
    return {prefix + name: tensor.detach().cpu().numpy().copy() for name, tensor in module.state_dict().items()}


def restore_module(module: torch.nn.Module, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
    try:
        module.load_state_dict(_under(prefix, arrays))
    except RuntimeError as error:
        raise PicksetError("The stored weights do not fit the run's settings. Restore the run's own files.") from error


def optimiser_arrays(optimiser: torch.optim.Optimizer, prefix: str) -> Arrays:
    return {
        f"{prefix}{index}.{name}": tensor.cpu().numpy().copy()
        for index, state in optimiser.state_dict()["state"].items()
        for name, tensor in state.items()
    }


def restore_optimiser(optimiser: torch.optim.Optimizer, arrays: Mapping[str, np.ndarray], prefix: str) -> None:
    state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, tensor in _under(prefix, arrays).items():
        index, name = key.split(".")
        state[int(index)][name] = tensor
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def _under(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, torch.Tensor]:
    return {name.removeprefix(prefix): torch.tensor(array) for name, array in arrays.items() if name.startswith(prefix)}
