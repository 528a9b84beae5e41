"""Convolutions over a stack of frames."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from pickset.errors import PicksetError


class FrameEncoder(nn.Module):
    """Strided convolutions with ReLU, from B x channels x height x width to B x `width` features.

    Processors convolve four channels slowly. So the first layer cuts the frames into square patches and treats each
    patch's pixels as channels: 8 x 8 with stride 4 over 4 channels becomes the same function as 2 x 2 over 64.
    """

    def __init__(self, shape: Sequence[int], layers: Sequence[tuple[int, int, int]]) -> None:
        super().__init__()
        if len(shape) != 3:
            raise PicksetError(f"Convolutions need a state of channels x height x width, not of shape {tuple(shape)}.")
        side = min(shape[1:])
        for _, size, stride in layers:
            side = (side - size) // stride + 1
            if side < 1:
                raise PicksetError(
                    f"Frames of {tuple(shape)}, read as channels x height x width, are too small for these "
                    "convolutions. Put channels first, or use smaller kernels and strides."
                )
        (channels, size, stride), *later = layers
        self.patch = patch = math.gcd(size, stride, *shape[1:])
        self.first = nn.Conv2d(shape[0] * patch**2, channels, size // patch, stride // patch)
        self.later = nn.Sequential(nn.ReLU(inplace=True))
        for outputs, size, stride in later:
            self.later.extend([nn.Conv2d(channels, outputs, size, stride), nn.ReLU(inplace=True)])
            channels = outputs
        self.to(memory_format=torch.channels_last)
        self.width = self(torch.zeros(1, *shape), torch.ones(()), torch.float32).shape[1]

    def forward(self, frames: Tensor, scale: Tensor, precision: torch.dtype) -> Tensor:
        rows = frames.contiguous().unflatten(3, (-1, self.patch))
        if self.patch * frames.element_size() == 4:  # move a patch's row as one number
            rows = rows.view(torch.int32)
        patches = rows.unflatten(2, (-1, self.patch)).permute(0, 2, 4, 1, 3, 5).flatten(3).contiguous()
        x = patches.view(frames.dtype).to(precision).permute(0, 3, 1, 2)
        x = functional.conv2d(x, self.first.weight * scale, self.first.bias, self.first.stride)
        return self.later(x).permute(0, 2, 3, 1).flatten(1)
