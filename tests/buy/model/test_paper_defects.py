"""Ten mistakes that are easy to make in implementing the paper, B1 to B10. Each test fails if its mistake is made."""

import copy
from dataclasses import replace
from itertools import combinations

import numpy as np
import polars as pl
import pytest
import torch
from buy_rules import cash, inventories, sides
from hypothesis import given
from toy_matches import tiny, toy_table

from pickset.buy.catalogue import to_counts, to_names
from pickset.buy.evaluate import evaluate, scored_rows
from pickset.buy.game.spelling import parse_items
from pickset.buy.model import adaptation, search
from pickset.buy.model.baselines import BASELINES, greedy
from pickset.buy.model.features import Observer
from pickset.buy.model.losses import gate_targets, task_rewards
from pickset.buy.model.metrics import f1
from pickset.buy.model.network import Reasoner
from pickset.buy.model.presets import PRESETS
from pickset.buy.model.store import load_model
from pickset.buy.predict import forecast
from pickset.buy.reproduce import LEARNED
from pickset.buy.table.frames import as_table
from pickset.buy.table.rounds import to_rounds

ROUNDS = to_rounds(toy_table(1, 12))
ROUND_NINE = np.flatnonzero(ROUNDS.number == 9)


def network(name, **parts):
    torch.manual_seed(0)
    return Reasoner(tiny(name, **parts).shape).eval()


def baskets(*texts):
    return np.array([to_counts(parse_items(text)) for text in texts])


def log_probs(reasoner, rows, rounds=ROUNDS):
    state, gates = reasoner.encode(Observer(rounds, 30, None).batch(rows))
    return reasoner.decode(state, gates, rounds.wallets(rows), search.follow(rounds.bought[rows])).log_prob.detach()


def lone_player(side, money, held):
    row = {"match": "m", "round": 9, "team": "A", "player": "p", "side": side, "money": money}
    return to_rounds(as_table(pl.DataFrame([row | {"start_items": ";".join(held)}])))


def test_b1_each_decoder_starts_from_its_own_players_state():
    reasoner = network("paper-multi-nogate-rae")
    alone = torch.cat([log_probs(reasoner, ROUND_NINE[place : place + 1]) for place in range(10)])
    assert torch.allclose(log_probs(reasoner, ROUND_NINE), alone, atol=1e-5) and len(alone.unique()) == 10


def test_b2_each_decoder_is_rewarded_against_its_own_category():
    rewards = task_rewards(network("paper-multi"), baskets("ak", "ak, he, kit"), baskets("ak, smoke", "ak, he"))
    assert rewards.tolist() == [[1, 0, 1], [1, 1, 0]]


def test_b3_adaptation_changes_the_weights_that_are_scored_and_no_others(paper_run):
    model, rows = load_model(paper_run), np.arange(len(ROUNDS))
    stored = copy.deepcopy(model.network.state_dict())
    adapted, unadapted = (forecast(model, ROUNDS, rows, adapt=adapt)["probability"] for adapt in (True, False))
    assert np.allclose(adapted[ROUNDS.number <= 3], unadapted[ROUNDS.number <= 3], atol=1e-6)
    assert np.abs(adapted - unadapted)[ROUNDS.scored].max() > 0.01
    assert all(torch.equal(weight, stored[name]) for name, weight in model.network.state_dict().items())


def test_b3_adaptation_does_not_leak_into_the_next_match(paper_run):
    model, table = load_model(paper_run), toy_table(2, 9)

    def weights_for_last_match(rounds):
        *_, (last, _) = adaptation.adapted(model, model.observer(rounds), np.arange(len(rounds)))
        return torch.nn.utils.parameters_to_vector(last.parameters())

    assert torch.equal(*(weights_for_last_match(to_rounds(part)) for part in (table, table.filter(match="m1"))))


def test_b4_history_is_weighted_by_the_points_of_each_round():
    table = toy_table(1, 5).filter(player="p0")
    for points, weights in (([9, 1, 3, -2, 9], [0, 0.75, 0.25, 0]), ([0] * 5, [1 / 3, 1 / 3, 1 / 3, 0])):
        rounds = to_rounds(table.with_columns(points=pl.Series(points)))
        assert Observer(rounds, 4, None).batch(np.array([4])).past_weight[0] == pytest.approx(weights)


def test_b5_scoring_is_greedy_and_without_dropout(paper_run):
    model, results = load_model(paper_run), []
    for seed in range(2):
        torch.manual_seed(seed)
        model.network.train()
        results.append(forecast(model, ROUNDS, ROUND_NINE, adapt=False))
    assert (results[0] == results[1]).all()

    def likeliest_item(paths, decoder, step):
        return np.arange(len(paths.row)), step[0].argmax(1).numpy()

    state, gates = model.network.eval().encode(model.observer(ROUNDS).batch(ROUND_NINE))
    decoded = model.network.decode(state, gates, ROUNDS.wallets(ROUND_NINE), likeliest_item)
    assert (decoded.basket == results[0]["predicted"]).all()


@pytest.mark.parametrize(("game", "skipped"), [("csgo", {16, 17}), ("cs2", {13, 14})])
def test_b6_rounds_are_left_out_by_number(game, skipped):
    rounds = to_rounds(toy_table(1, 20, game=game).filter(pl.col("round") != 4))
    assert set(rounds.number[rounds.scored]) == set(range(8, 21)) - skipped
    remembered = rounds.past[np.flatnonzero(rounds.number == 20)[0], :18]
    assert set(rounds.number[remembered]) == set(range(1, 20)) - {4}


def test_b7_the_single_gate_learns_whether_anything_was_bought():
    bought = baskets("smoke", "", "ak, smoke, kevlar")
    assert gate_targets(network("paper-single"), bought).tolist() == [[True], [False], [True]]
    assert gate_targets(network("paper-multi"), bought).tolist() == [[0, 1, 0], [0, 0, 0], [1, 1, 1]]


@given(sides, cash, inventories)
def test_b8_greedy_obeys_the_mask(side, money, held):
    rounds, row = lone_player(side, money, held), np.zeros(1, int)
    assert rounds.wallets(row).can_buy(greedy(rounds, row))[0]


@pytest.mark.parametrize(
    ("money", "held", "bought"),
    [
        (100, "ak47", "decoy"),
        (640, "smoke he flash molly", "taser"),
        (1000, "smoke he flash molly kevlar helmet", "taser"),
        (700, "smoke he flash molly taser", "kevlar"),
        (240, "flash", "flashbang"),
        (4800, "", "awp decoy"),
        (5200, "smoke he flash molly taser", "awp"),
    ],
)
def test_b8_greedy_pays_for_what_it_buys(money, held, bought):
    assert to_names(greedy(lone_player("T", money, held.split()), np.zeros(1, int))[0]) == bought.split()


def test_b9_every_method_is_scored_on_the_same_rows(toy, paper_run):
    rounds = to_rounds(toy.filter(split="test"))
    rows, result = np.flatnonzero(rounds.scored), evaluate(toy, paper_run)
    assert result.rows == len(rows) == 70
    assert set(scored_rows(toy, paper_run, adapt=False)["round"]) == {8, 9, 10, 11, 12, 15, 16}
    wanted = {name: f1(rule(rounds, rows), rounds.bought[rows]).mean() for name, rule in BASELINES.items()}
    assert result.baselines == pytest.approx(wanted)


def test_b10_each_ablation_switch_changes_the_model():
    sizes = {name: [weight.shape for weight in network(name).parameters()] for name in LEARNED}
    assert all(sizes[first] != sizes[second] for first, second in combinations(LEARNED, 2))
    forgetful = replace(ROUNDS, past=np.full_like(ROUNDS.past, -1))
    for name in LEARNED:
        reasoner = network(name)
        assert len(reasoner.decoders) == (3 if "multi" in name else 1)
        assert len(reasoner.gates) == (0 if "nogate" in name else len(reasoner.decoders))
        seen, unseen = (reasoner.encode(Observer(r, 30, None).batch(ROUND_NINE))[0] for r in (ROUNDS, forgetful))
        assert torch.equal(seen.summary, unseen.summary) != name.endswith("-rae")
        assert (PRESETS[name].shape.width, PRESETS[name].shape.gate_widths) == (512, (512, 1024, 512))
