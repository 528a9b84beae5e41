"""Where a network runs, and in what precision it learns there."""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

import torch

from pickset.errors import PicksetError

_CPU_HAS_BFLOAT16 = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()  # PyTorch has no public name for this


def pick_device(name: str | torch.device) -> torch.device:
    """The device called `cpu`, `cuda` or `cuda:N`, if this machine has it."""
    if not re.fullmatch(r"(cpu|cuda)(:(0|[1-9][0-9]?))?", str(name)):
        raise PicksetError(f"There is no device {name!r}. Use cpu, cuda, or cuda:0 for the first of several GPUs.")
    device = torch.device(name)
    if device.type == "cuda" and not torch.cuda.is_available():
        raise PicksetError("PyTorch sees no CUDA GPU here. Use --device cpu, or install a CUDA build of torch.")
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        raise PicksetError(f"There is no {device} here. Use cuda:0 to cuda:{count - 1}.")
    return device


def fast_precision(device: torch.device) -> torch.dtype:
    """bfloat16 on processors that multiply it natively, where learning is three to four times faster."""
    native = _CPU_HAS_BFLOAT16 if device.type == "cpu" else torch.cuda.is_bf16_supported(False)
    return torch.bfloat16 if native else torch.float32


def fast_arithmetic(device: torch.device) -> AbstractContextManager:
    """Matrix products in `fast_precision`."""
    return torch.autocast(device.type, torch.bfloat16, enabled=fast_precision(device) == torch.bfloat16)


def made_ahead[T, B](device: torch.device, make: Callable[[T], B], items: Iterable[T]) -> Iterator[B]:
    """`make` of each item, in order. For a GPU, other threads gather and send the next ones while it works."""
    if device.type == "cpu":
        yield from map(make, items)
    else:
        with ThreadPoolExecutor(2) as pool:
            yield from pool.map(make, items)
