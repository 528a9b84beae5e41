"""The whole Sequence Reasoner, and the one decoding loop behind search, sampling and teacher forcing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from pickset.buy.catalogue import NAMES
from pickset.buy.game.legality import Wallet
from pickset.buy.model.decoders import Decoder, make_decoders
from pickset.buy.model.encoder import Encoder, State
from pickset.buy.model.features import Batch
from pickset.buy.model.layers import Dense, mlp
from pickset.buy.model.presets import Shape

IMPOSSIBLE = -1e4  # a log-probability; finite, so that gradients stay defined
OUTCOMES = len(NAMES) + 27


@dataclass(frozen=True)
class Paths:
    """H baskets being filled, sorted by the row of the batch that each belongs to."""

    row: np.ndarray
    basket: np.ndarray  # (H, items)
    wallet: Wallet
    log_probs: Tensor  # (M, H, decoders)

    @property
    def log_prob(self) -> Tensor:
        """(H,): the log of the members' mean probability."""
        return self.log_probs.sum(2).logsumexp(0) - np.log(len(self.log_probs))


# From the paths so far and the log-probabilities (M, H, A) of their next step: which paths go on, with which entries.
Chooser = Callable[[Paths, Decoder, Tensor], tuple[np.ndarray, np.ndarray]]


class Reasoner(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.encoder = Encoder(shape)
        self.decoders: list[Decoder] = nn.ModuleList(make_decoders(shape))  # type: ignore[assignment]
        widths = shape.width, *shape.gate_widths, 1
        gates = (mlp(shape.members, *widths, dropout=shape.dropout) for _ in self.decoders if shape.gates != "none")
        self.gates = nn.ModuleList(gates)
        # The head of the side task in `outcomes`.
        self.outcome = Dense(shape.members, shape.width, OUTCOMES) if shape.facts else None

    def encode(self, batch: Batch) -> tuple[State, Tensor | None]:
        """The state, and each gate's logit (M, B, decoders). Hard gates train apart from the encoder."""
        state = self.encoder(batch)
        seen = state.summary.detach() if self.shape.gates == "hard" else state.summary
        return state, torch.cat([gate(seen) for gate in self.gates], dim=2).float() if self.gates else None

    def decode(self, state: State, gates: Tensor | None, wallet: Wallet, choose: Chooser) -> Paths:
        """Run the decoders in turn on one wallet."""
        rows = len(wallet.cash)
        log_probs = torch.zeros(self.shape.members, rows, len(self.decoders))
        paths = Paths(np.arange(rows), np.zeros((rows, len(NAMES)), np.float32), wallet, log_probs)
        for task, decoder in enumerate(self.decoders):
            going, last, memory = np.ones(len(paths.row), bool), np.zeros(len(paths.row), int), None
            slot = last
            if gates is not None and self.shape.gates == "hard":
                going = (gates[..., task].mean(0) >= 0).numpy()[paths.row]
            for _ in range(decoder.steps):
                legal = paths.wallet.allows(decoder.menu)
                asked = np.flatnonzero(going & legal[:, 1:].any(1))  # everyone else can only end
                if not len(asked):
                    break
                asking = paths.row[asked], paths.wallet[asked], paths.basket[asked], last[asked]
                scores, memory = decoder(state, *asking, None if memory is None else memory[:, slot[asked]])
                if gates is not None and self.shape.gates == "soft":
                    scores = scores - gates[:, paths.row[asked], task, None] * (torch.arange(scores.shape[2]) == 0)
                step = scores.float().masked_fill(torch.from_numpy(~legal[asked]), IMPOSSIBLE).log_softmax(2)
                step = _or_end(step, asked, len(going))

                parent, last = choose(paths, decoder, step)
                going, slot = last != 0, np.searchsorted(asked, parent)
                added = decoder.menu.counts[last]
                gained = step[:, parent, last, None] * (torch.arange(len(self.decoders)) == task)
                wallet, log_probs = paths.wallet[parent].pay(added), paths.log_probs[:, parent] + gained
                paths = Paths(paths.row[parent], paths.basket[parent] + added, wallet, log_probs)
        return paths


def _or_end(step: Tensor, asked: np.ndarray, paths: int) -> Tensor:
    """Log-probabilities for all paths, where those that were not `asked` end for certain."""
    if len(asked) == paths:
        return step
    ended = torch.full((len(step), paths, step.shape[2]), IMPOSSIBLE)
    ended[..., 0] = 0
    return ended.index_copy(1, torch.from_numpy(asked), step)
