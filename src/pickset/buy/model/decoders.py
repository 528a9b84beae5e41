"""Section 5.4: decoders. Each scores the entries of its own menu, whose first entry is the empty basket, End."""

from itertools import combinations_with_replacement, product

import numpy as np
import torch
from torch import Tensor, nn

from pickset.buy.catalogue import CARRY, EQUIPMENT, GRENADE, GUN, KIND, KINDS, NAMES, SOLD_TO
from pickset.buy.game.legality import Menu, Wallet
from pickset.buy.model.encoder import ITEM_WIDTH, State
from pickset.buy.model.features import ramps
from pickset.buy.model.layers import Dense, join, mlp
from pickset.buy.model.presets import Shape

_ITEMS = len(NAMES)
_LAYERS = 2
MAX_GRENADES = 4
_CASH_KNOTS = np.array(
    [0, 200, 300, 400, 500, 600, 700, 800, 1000, 1200, 1400, 1700, 2000, 2400, 3000, 4000, 6000, 9000]
)


class Decoder(nn.Module):
    """Chooses among `items`, (items,) of bool, in up to `steps` steps.

    `forward` is given H part-filled baskets: the row of `state` that each belongs to, its wallet, its contents, its
    latest menu entry and the memory that the last step returned. It returns scores (M, H, A) and the new memory.
    """

    steps: int

    def __init__(self, items: np.ndarray, entries: np.ndarray) -> None:
        super().__init__()
        self.items, self.menu = items, Menu(entries)


class SequenceDecoder(Decoder):
    """Eq. 5 and 6: a two-layer LSTM that buys one item at each step."""

    steps = 10

    def __init__(self, shape: Shape, items: np.ndarray) -> None:
        super().__init__(items, np.vstack([np.zeros(_ITEMS), np.eye(_ITEMS)[items]]))
        members, width = shape.members, shape.width
        self.sees_cash = shape.sees_cash
        inputs = [shape.embedding_width + shape.sees_cash * (len(_CASH_KNOTS) - 1)] + [width] * (_LAYERS - 1)
        self.cells = nn.ModuleList(Dense(members, size + width, 4 * width) for size in inputs)
        self.head = mlp(members, width, width, len(self.menu.counts), dropout=shape.dropout)

    def forward(
        self,
        state: State,
        rows: np.ndarray,
        wallet: Wallet,
        basket: np.ndarray,
        last: np.ndarray,
        memory: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        if memory is None:
            start = state.summary[:, rows]
            memory = torch.stack([start, torch.zeros_like(start)] * _LAYERS, dim=2)
        x = torch.from_numpy(self.menu.counts[last]) @ state.embeddings  # End, which also starts, embeds to zeros
        if self.sees_cash:  # or else grenades would take the cash that the armour needs
            x = join(x, torch.from_numpy(ramps(wallet.cash, _CASH_KNOTS))[None])
        remembered, updated = memory.unbind(2), []
        for cell, hidden, kept in zip(self.cells, remembered[::2], remembered[1::2], strict=True):
            write, forget, read, new = cell(join(x, hidden)).chunk(4, dim=2)
            kept = forget.sigmoid() * kept + write.sigmoid() * new.tanh()
            x = read.sigmoid() * kept.tanh()
            updated += [x, kept]
        return self.head(x), torch.stack(updated, dim=2)


def bundles(items: np.ndarray) -> np.ndarray:
    """Every way to buy from one category: up to two guns, or what one player can carry. The empty one comes first."""
    ids = np.flatnonzero(items)
    if GUN[ids].all():
        picks = [pick for size in range(3) for pick in combinations_with_replacement(ids, size)]
        entries = np.array([np.bincount(pick, minlength=_ITEMS) if pick else np.zeros(_ITEMS) for pick in picks])
    else:
        entries = np.zeros((np.prod(CARRY[ids] + 1), _ITEMS))
        entries[:, ids] = list(product(*(range(CARRY[item] + 1) for item in ids)))
    one_side = ((entries[:, None] == 0) | SOLD_TO).all(2).any(1)
    return entries[one_side & (entries.sum(1) <= MAX_GRENADES)]


_LEFT_EDGES = np.array(
    [50, 100, 150, 200, 300, 400, 500, 650, 800, 1000, 1200, 1400, 1650, 1900, 2200, 2600, 3200, 4200, 6000]
)
_LEFT_BIN = np.searchsorted(_LEFT_EDGES, np.arange(0, _LEFT_EDGES[-1] + 1, 50), side="right")


class BundleDecoder(Decoder):
    """Buys a whole category in one step, so that it can weigh each bundle against the cash that it would leave.

    A bundle scores the worth of its items, plus a term for its classes, plus the worth of the cash left over.
    """

    steps = 1

    def __init__(self, shape: Shape, items: np.ndarray) -> None:
        entries = bundles(items)
        super().__init__(items, entries)
        members, width = shape.members, shape.width
        self.ids = slice(np.flatnonzero(items)[0], np.flatnonzero(items)[-1] + 1)
        self.group = np.unique(entries @ np.eye(len(KINDS))[KIND], axis=0, return_inverse=True)[1]
        copies = np.stack([entries[:, items] > 0, entries[:, items] > 1], axis=2).reshape(len(entries), -1)
        self.terms = torch.tensor(np.column_stack([copies, np.eye(self.group.max() + 1)[self.group]]).T).float()
        self.sizes = [ITEM_WIDTH, shape.embedding_width, int(self.group.max()) + 1, len(_LEFT_EDGES) + 1]
        self.read_state = Dense(members, width, width)
        self.read_wallet = Dense(members, len(_CASH_KNOTS) - 1 + shape.embedding_width, width)
        self.head = nn.Sequential(
            nn.ReLU(inplace=True), nn.Dropout(shape.dropout), Dense(members, width, sum(self.sizes), 0.3)
        )
        self.worth = Dense(members, ITEM_WIDTH, 2)  # of a first copy, and of a second
        self.habit = nn.Parameter(torch.zeros(members, 1, len(entries) if len(entries) < 100 else 1))

    def forward(
        self,
        state: State,
        rows: np.ndarray,
        wallet: Wallet,
        basket: np.ndarray,
        last: np.ndarray,
        memory: Tensor | None,
    ) -> tuple[Tensor, None]:
        assert state.items is not None
        picks = torch.from_numpy(rows)
        cash = torch.from_numpy(ramps(wallet.cash, _CASH_KNOTS))[None]
        so_far = torch.from_numpy(basket) @ state.embeddings
        hidden = self.read_state(state.summary).index_select(1, picks).add_(self.read_wallet(join(cash, so_far)))
        # What the wallet means for every item; a direction among the embeddings; and two of the three terms.
        item_context, wanted_kind, class_worth, cash_worth = self.head(hidden).split(self.sizes, dim=2)

        items = state.items[:, :, self.ids].contiguous().index_select(1, picks)  # (M, H, items, ITEM_WIDTH)
        worth = self.worth(items.add_(item_context[:, :, None]).relu_())
        worth = worth + (wanted_kind @ state.embeddings[:, self.ids].transpose(1, 2))[..., None]
        left = _LEFT_BIN.take((wallet.left_after(self.menu) / 50).astype(np.int64), mode="clip")
        left_worth = cash_worth.cumsum(2).gather(2, torch.from_numpy(left).expand(len(worth), -1, -1))
        return (join(worth.flatten(2), class_worth) @ self.terms).add_(left_worth).add_(3 * self.habit), None


def make_decoders(shape: Shape) -> list[Decoder]:
    if shape.decoder == "bundle":  # armour before grenades, since players fill up on grenades with what is left
        return [BundleDecoder(shape, items) for items in (GUN, EQUIPMENT, GRENADE)]
    tasks = [GUN, GRENADE, EQUIPMENT] if shape.multi_task else [np.ones(_ITEMS, bool)]
    return [SequenceDecoder(shape, items) for items in tasks]
