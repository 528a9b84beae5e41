"""Where a network runs, and in what precision it learns there."""

from contextlib import AbstractContextManager

import torch

from pickset.errors import PicksetError

_CPU_HAS_BFLOAT16 = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()  # PyTorch has no public name for this


def pick_device(name: str) -> torch.device:
    if name not in ("cpu", "cuda"):
        raise PicksetError(f"There is no device {name!r}. Use cpu or cuda.")
    if name == "cuda" and not torch.cuda.is_available():
        raise PicksetError("PyTorch sees no CUDA GPU here. Use --device cpu, or install a CUDA build of torch.")
    return torch.device(name)


def fast_arithmetic(device: torch.device) -> AbstractContextManager:
    """bfloat16 on processors that multiply it natively, where learning is three to four times faster."""
    native = _CPU_HAS_BFLOAT16 if device.type == "cpu" else torch.cuda.is_bf16_supported(False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
