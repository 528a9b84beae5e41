"""Describe actions by a variational autoencoder of their observed effects."""

import numpy as np
import torch
from torch import nn

_HIDDEN, _UPDATES = 128, 600
_KL_WEIGHT = 0.05


def learn_codes(effects: np.ndarray, fit_on: np.ndarray, size: int = 16, seed: int = 0) -> np.ndarray:
    """A code of `size` numbers for each row of `effects` (actions x measurements), fitted on the rows `fit_on`."""
    # Ranks would hide how large an effect is, and raw values would let pixels drown speeds: standardise each column.
    seen = effects[fit_on]
    data = torch.from_numpy((effects - seen.mean(0)) / (seen.std(0) + 0.1)).float().clamp(-4, 4)
    known, width = data[fit_on], effects.shape[1]
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        encoder = nn.Sequential(nn.Linear(width, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 2 * size))
        decoder = nn.Sequential(nn.Linear(size, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, width))
        optimiser = torch.optim.Adam([*encoder.parameters(), *decoder.parameters()], 1e-3, fused=True)
        for _ in range(_UPDATES):
            batch = known[torch.randint(len(known), (128,))]
            mean, log_variance = encoder(batch).chunk(2, 1)
            code = mean + torch.randn_like(mean) * (log_variance / 2).exp()
            kl = (mean**2 + log_variance.exp() - 1 - log_variance).sum(1) / 2
            loss = (((decoder(code) - batch) ** 2).sum(1) / 2 + _KL_WEIGHT * width / size * kl).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    with torch.no_grad():
        codes = encoder(data)[:, :size]
    return (codes / codes[fit_on].std()).numpy()
