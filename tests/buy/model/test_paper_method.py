"""The paper's equations, its Algorithm 1, and its tables and figure."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import torch
from toy_matches import tiny, toy_table

from pickset.buy import reproduce
from pickset.buy.catalogue import GRENADE, GUN, INDEX, to_counts
from pickset.buy.evaluate import evaluate
from pickset.buy.game.spelling import parse_items
from pickset.buy.model import losses, presets, search
from pickset.buy.model.embedding import train_cbow
from pickset.buy.model.features import Observer
from pickset.buy.model.layers import AttentionPool
from pickset.buy.model.metrics import f1
from pickset.buy.model.network import Reasoner
from pickset.buy.model.store import load_model
from pickset.buy.purchases import draw_embeddings, purchase_counts
from pickset.buy.table.rounds import to_rounds
from pickset.buy.train import train
from pickset.buy.train.reptile import ReptileLearner

ROUNDS = to_rounds(toy_table(1, 12))
ROWS = np.flatnonzero(ROUNDS.number == 9)
BATCH = Observer(ROUNDS, 30, None).batch(ROWS)


def network(name, **parts):
    torch.manual_seed(0)
    return Reasoner(tiny(name, **parts).shape).eval()


def test_attention_is_equations_1_to_3():
    torch.manual_seed(0)
    pool, embeddings = AttentionPool(1, 5, 7), torch.randn(1, 4, 5)
    first, _, second = pool.importance
    held = embeddings[0, [0, 2, 2]]
    alpha = (torch.tanh(held @ first.weight.T + first.bias) @ second.weight[0]).softmax(0)
    pooled = pool.of_items(embeddings, torch.tensor([[1.0, 0, 2, 0], [0, 0, 0, 0]]))[0]
    assert torch.allclose(pooled[0], alpha @ held, atol=1e-6) and not pooled[1].any()
    assert torch.allclose(pool(held[None, None], torch.ones(1, 3))[0, 0], alpha @ held, atol=1e-6)


def test_the_decoder_is_a_two_layer_lstm():
    reasoner = network("paper-single", sees_cash=False)
    decoder, state = reasoner.decoders[0], reasoner.encode(BATCH)[0]
    reference = torch.nn.LSTM(30, 16, 2)
    for layer, cell in enumerate(decoder.cells):
        weight = torch.cat([cell.weight.chunk(4)[gate] for gate in (0, 1, 3, 2)]).detach()
        getattr(reference, f"weight_ih_l{layer}").data = weight[:, :-16]
        getattr(reference, f"weight_hh_l{layer}").data = weight[:, -16:]
        getattr(reference, f"bias_ih_l{layer}").data *= 0
        getattr(reference, f"bias_hh_l{layer}").data *= 0
    memory, rows = None, np.arange(10)
    for entry in (0, 1 + INDEX["ak47"]):
        scores, memory = decoder(state, rows, None, None, np.full(10, entry), memory)
    fed = torch.stack([torch.zeros(10, 30), state.embeddings[0, INDEX["ak47"]].expand(10, -1)])
    start = state.summary.repeat(2, 1, 1)
    assert torch.allclose(scores, decoder.head(reference(fed, (start, 0 * start))[0][1:]), atol=1e-5)


def test_a_closed_gate_ends_its_decoder_and_gates_train_apart():
    reasoner = network("paper-multi")
    state, gates = reasoner.encode(BATCH)
    gates.sum().backward()
    assert all(weight.grad is None for weight in reasoner.encoder.parameters())
    only_grenades = torch.tensor([-1.0, 1.0, -1.0]).expand_as(gates)
    basket = reasoner.decode(state, only_grenades, ROUNDS.wallets(ROWS), search.sample).basket
    assert basket[:, GRENADE].any() and not basket[:, ~GRENADE].any()


@pytest.mark.parametrize("by_category", [False, True])
def test_the_loss_is_equation_7(by_category):
    reasoner, wallet, bought = network("paper-multi-nogate"), ROUNDS.wallets(ROWS), ROUNDS.bought[ROWS]
    torch.manual_seed(1)
    loss = losses.self_critical_loss(reasoner, BATCH, wallet, bought, by_category=by_category)
    torch.manual_seed(1)
    sampled, greedy = (reasoner.decode(*reasoner.encode(BATCH), wallet, how) for how in (search.sample, search.beam(1)))
    sample_reward, greedy_reward = (
        losses.task_rewards(reasoner, paths.basket, bought) if by_category else f1(paths.basket, bought)[:, None]
        for paths in (sampled, greedy)
    )
    wanted = ((greedy_reward - sample_reward) * sampled.log_probs[0].detach().numpy()).sum(1).mean()
    assert loss.item() == pytest.approx(wanted, rel=1e-4) and wanted != 0
    assert wallet.can_buy(sampled.basket).all()


def test_a_paper_preset_learns_to_buy_the_right_gun(toy, tmp_path):
    preset = tiny("paper-multi-rae", width=48, gate_widths=(32,), dropout=0.0)
    preset = replace(preset, schedule=replace(preset.schedule, rate=1e-4, warm_rate=0.01, epochs=20))
    train(toy, tmp_path, preset=preset, steps=80, quiet=True)
    result, never = evaluate(toy, tmp_path), purchase_counts(toy)["gun"][0]
    assert result.f1_gun > never + 0.15 and result.f1 > result.baselines["nothing"] + 0.3


def test_a_decoder_that_sees_cash_scores_by_what_is_left():
    reasoner, wallet = network("paper-multi"), ROUNDS.wallets(ROWS)
    state, start = reasoner.encode(BATCH)[0], np.zeros(10, int)
    rich, poor = (
        reasoner.decoders[1](state, np.arange(10), replace(wallet, cash=np.full(10, cash)), None, start, None)[0]
        for cash in (3000, 1000)
    )
    assert not torch.allclose(rich, poor)


def test_beam_search_finds_likelier_baskets_than_greedy():
    reasoner, wallet = network("paper-multi-nogate"), ROUNDS.wallets(ROWS)
    with torch.no_grad():
        found = (reasoner.decode(*reasoner.encode(BATCH), wallet, search.beam(width)) for width in (1, 30))
        greedy, wide = (search.by_row(paths)[1] for paths in found)
    assert wide[:, 0].mean() > greedy[:, 0].mean() and (wide.sum(1) <= 1.001).all()


def test_reptile_keeps_a_fraction_of_what_a_match_taught(paper_run):
    def change(outer_rate):
        model = load_model(paper_run)
        schedule = replace(model.settings.schedule, outer_rate=outer_rate, warm_steps=0)
        before = torch.nn.utils.parameters_to_vector(model.network.parameters()).detach()
        torch.manual_seed(0)
        learner = ReptileLearner(replace(model, settings=replace(model.settings, schedule=schedule)), ROUNDS)
        learner.step(0, np.random.default_rng(0))
        assert max(state["step"] for state in learner.optimiser.state.values()) == 6
        return torch.nn.utils.parameters_to_vector(model.network.parameters()).detach() - before

    whole = change(1.0)
    assert whole.abs().max() > 0.01 and torch.allclose(change(0.1), whole / 10, atol=1e-6)


def test_patience_does_not_run_out_during_the_warm_start(tmp_path, toy, monkeypatch):
    monkeypatch.setattr("pickset.buy.train.start._STEPS_A_CHECK", 1)
    monkeypatch.setattr("pickset.buy.train.loop._validate", lambda *_: {"validation_f1": 1 / next(checks)})
    checks, preset = iter(range(1, 99)), tiny("paper-multi")
    preset = replace(preset, schedule=replace(preset.schedule, warm_steps=6, checks=12, patience=2))
    assert train(toy, tmp_path, preset=preset, steps=12, quiet=True).steps == 8


def test_cbow_puts_items_of_like_company_together():
    texts = ["ak, smoke", "galil, smoke", "deagle, kit", "p250, kit"] * 500
    vectors = train_cbow(np.array([to_counts(parse_items(text)) for text in texts]), 30, 0)
    ak, galil, deagle = vectors[[INDEX["ak47"], INDEX["galilar"], INDEX["deagle"]]]
    assert ak @ galil > ak @ deagle + 0.3 and np.allclose(np.linalg.norm(vectors, axis=1), 1)


def test_table_2_and_figure_2(toy, tmp_path):
    with_gun = to_rounds(toy).bought[:, GUN].any(1).mean()
    assert purchase_counts(toy)["gun"] == pytest.approx([1 - with_gun, with_gun, 0, 0, 0])
    pytest.importorskip("sklearn")
    draw_embeddings(toy, tmp_path / "items.png")
    assert (tmp_path / "items.png").read_bytes().startswith(b"\x89PNG")


def test_table_3_is_made_once_and_read_back(tmp_path, monkeypatch):
    for name in reproduce.LEARNED:
        monkeypatch.setitem(presets.PRESETS, name, tiny(name))
    monkeypatch.setattr("pickset.runs.curves.draw_curves", lambda *arguments: None)
    table = toy_table(3, 8).filter(pl.col("split") != "validation")
    result = reproduce.reproduce(table, tmp_path, seeds=1, steps=1)
    scores = {row.method: row.scores["f1"] for row in result.rows}
    assert list(scores) == ["nothing", "greedy", "repeat-last", *reproduce.LEARNED]
    gains = [scores[f"paper-multi{rae}"] - scores[f"paper-multi-nogate{rae}"] for rae in ("", "-rae")]
    assert (result.effects[0].part, result.effects[0].gain) == ("gates", pytest.approx(np.mean(gains)))
    monkeypatch.setattr(ReptileLearner, "step", None)
    monkeypatch.setattr(reproduce, "scored_rows", None)
    assert reproduce.reproduce(table, tmp_path, seeds=1, steps=1) == result
