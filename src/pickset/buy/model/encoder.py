"""Section 5.3: the state of a player who is about to buy."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from pickset.buy.model.embedding import AttributeEmbedding, FrozenEmbedding
from pickset.buy.model.features import Batch, Facts
from pickset.buy.model.layers import AttentionPool, Dense, join, mlp
from pickset.buy.model.presets import Shape

ECONOMY_WIDTH = 10
ITEM_WIDTH = 32
FACT_WIDTHS = {"situation": 229, "players": 39, "items": 23, "past": 13}
_HEADS = 3
_PLAYER_WIDTH = 24


@dataclass(frozen=True)
class State:
    summary: Tensor  # (M, B, width): h of Eq. 4
    embeddings: Tensor  # (M, items, embedding width)
    items: Tensor | None  # (M, B, items, ITEM_WIDTH): each item as this player sees it, if the network has `facts`

    def __getitem__(self, rows: np.ndarray) -> State:
        return State(self.summary[:, rows], self.embeddings, None if self.items is None else self.items[:, rows])


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        members, player = shape.members, shape.embedding_width
        self.shape = shape
        self.embedding = FrozenEmbedding(shape) if shape.embedding == "cbow" else AttributeEmbedding(shape)
        self.weapons = AttentionPool(members, shape.embedding_width, shape.attention_width)
        inputs = ECONOMY_WIDTH + 2 + shape.rae * shape.embedding_width
        if shape.facts:
            self.player = nn.Sequential(Dense(members, player + FACT_WIDTHS["players"], _PLAYER_WIDTH), nn.ReLU())
            self.recall = mlp(members, FACT_WIDTHS["past"], 16, _HEADS)
            self.item_facts = Dense(members, FACT_WIDTHS["items"], ITEM_WIDTH)
            self.item_recall = Dense(members, 2 * _HEADS, ITEM_WIDTH)
            self.item_kind = Dense(members, shape.embedding_width, ITEM_WIDTH)
            player = _PLAYER_WIDTH
            inputs += FACT_WIDTHS["situation"] + _HEADS * (FACT_WIDTHS["past"] + shape.embedding_width)
        self.team = AttentionPool(members, player, shape.attention_width)
        self.economy = nn.Sequential(mlp(members, 10, shape.attention_width, ECONOMY_WIDTH), nn.ReLU())
        self.summary = mlp(members, inputs + 3 * player, shape.width, shape.width, dropout=shape.dropout)

    def forward(self, batch: Batch) -> State:
        embeddings, present = self.embedding(), torch.from_numpy(batch.present)
        players = self.weapons.of_items(embeddings, torch.from_numpy(batch.held))
        if batch.facts:
            players = self.player(join(players, torch.from_numpy(batch.facts.players)[None]))
        parts = [
            players[:, :, 0],
            self.team(players[:, :, :5], present[:, :5]),
            self.team(players[:, :, 5:], present[:, 5:]),
            self.economy(torch.from_numpy(batch.cash)[None] / (4 if batch.facts else 1)),
            torch.eye(2)[None, batch.side],
        ]
        if self.shape.rae:
            earlier = self.weapons.of_items(embeddings, torch.from_numpy(batch.past_carried))
            parts.append((earlier * torch.from_numpy(batch.past_weight)[..., None]).sum(2))
        items = None
        if batch.facts:
            recalled, items = self._recall(batch.facts, torch.from_numpy(batch.past_carried), embeddings)
            parts += [torch.from_numpy(batch.facts.situation)[None], recalled]
        return State(self.summary(join(*parts)), embeddings, items)

    def _recall(self, facts: Facts, carried: Tensor, embeddings: Tensor) -> tuple[Tensor, Tensor]:
        """The round attribute encoder with learned weights: what did this player do in rounds like this one?"""
        past = torch.from_numpy(facts.past)
        members, (rows, memory, _), items = len(embeddings), past.shape, carried.shape[2]
        weights = self.recall(past[None]).clamp(max=15).exp() * torch.from_numpy(facts.past_present)[..., None]
        weights = weights / (weights.sum(2, keepdim=True) + 1)  # the 1 shrinks what rests on few rounds
        values = torch.cat([torch.from_numpy(facts.past_bought), carried, past], dim=2)
        means = weights.permute(1, 0, 3, 2).reshape(rows, -1, memory) @ values
        means = means.view(rows, members, _HEADS, -1).transpose(0, 1)
        bought = (means[..., :items].reshape(members, -1, items) @ embeddings).view(members, rows, -1) / 4
        per_item = means[..., : 2 * items].reshape(members, rows, -1, items).transpose(2, 3)
        described = self.item_facts(torch.from_numpy(facts.items)[None]) + self.item_recall(per_item)
        return join(bought, means[..., 2 * items :].flatten(2)), described + self.item_kind(embeddings)[:, None]
