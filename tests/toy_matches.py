"""Small made-up matches whose players buy by a rule that a model can learn, and networks small enough to test."""

from dataclasses import replace

import numpy as np
import polars as pl

from pickset.buy.catalogue import DEFAULT_PISTOL, load_catalogue, spell
from pickset.buy.model.presets import PRESETS, Preset
from pickset.buy.table.frames import as_table

GUNS = {"T": "ak47", "CT": "m4a1_silencer"}
SPLITS = ("test", "validation", "train", "train", "train", "train", "train", "train")


def tiny(name="default", **parts):
    """A preset with all of its parts, at a fraction of their size."""
    preset = PRESETS[name]
    gates = (8,) * len(preset.shape.gate_widths)
    sizes = {"members": min(2, preset.shape.members), "width": 16, "attention_width": 8, "gate_widths": gates}
    schedule = replace(preset.schedule, batch=64, checks=2, rate=0.02, warm_rate=0.02)
    return Preset(replace(preset.shape, **(sizes | parts)), schedule)


def basket(money, armed, gun, grenade):
    if armed:
        return [grenade]
    return [gun, "assaultsuit", grenade] if money >= 4500 else ["deagle"] if money >= 2500 else []


def toy_table(matches=4, rounds=16, *, seed=0, game="cs2", grenade="smokegrenade", guns=GUNS, name="p"):
    rng, shop, rows = np.random.default_rng(seed), load_catalogue(game), []
    for match in range(matches):
        wins = [0, 0]
        for number in range(1, rounds + 1):
            winner = int(rng.integers(2))
            for seat in range(10):
                team = seat // 5
                side = ("T", "CT")[team ^ (number > shop.rules.half_rounds)]
                money, armed = 50 * int(rng.integers(16, 160)), rng.random() < 0.25
                held = [DEFAULT_PISTOL[side], *([guns[side], "kevlar", "helmet"] if armed else [])]
                bought = basket(money, armed, guns[side], grenade)
                gained = [part for item in bought for part in {"assaultsuit": ["kevlar", "helmet"]}.get(item, [item])]
                rows.append(
                    {
                        "match": f"m{match}",
                        "split": SPLITS[match],
                        "game": game,
                        "tier": ("pro", "amateur")[match % 2],
                        "round": number,
                        "team": "AB"[team],
                        "player": f"{name}{seat}",
                        "side": side,
                        "team_score": wins[team],
                        "enemy_score": wins[1 - team],
                        "money": money,
                        "start_items": spell(held),
                        "bought": spell(bought),
                        "spent": sum(map(shop.price, bought)),
                        "carried": spell(held + gained),
                        "kills": 0,
                        "points": int(rng.integers(5)),
                        "died": int(rng.integers(2)),
                        "won": int(team == winner),
                        "bomb_planted": 0,
                    }
                )
            wins[winner] += 1
    return as_table(pl.DataFrame(rows))
