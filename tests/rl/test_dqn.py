"""The learner's rules. Tests named m3 to m9 catch the defects of the paper's code that docs/architecture.md lists."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from gymnasium import spaces
from toy import QUICK, line

from pickset import rl
from pickset.rl import action_table, dqn
from pickset.rl.networks import QNetwork
from pickset.rl.replay import Replay
from pickset.rl.units import RewardUnit


def learner_after(steps, **changes):
    learner = dqn.DQN(line(), replace(QUICK, **changes))
    learner.start()
    while learner.steps < steps:
        learner.advance()
    return learner


def same(first, second):
    return all(map(torch.equal, first.parameters(), second.parameters(), strict=False))


def test_m3_the_online_network_picks_and_the_target_values():
    online, target = torch.tensor([[1.0, 5.0, -torch.inf]]), torch.tensor([[9.0, 2.0, -torch.inf]])
    assert dqn.double_q_bootstrap(online, target).tolist() == [2.0]


def test_m3_the_loss_bootstraps_over_the_episodes_own_offer():
    learner = learner_after(320)
    replay, table = learner.replay, torch.tensor(learner.player.table.descriptions)
    row = replay.sample(1, 1, learner.random)

    def values(network, at, ids):
        return network.values(learner.batch(at).encoded_by(network), table, torch.tensor(ids))[0]

    later = row + replay.count
    pick = values(learner.online, later, replay.offer[later]).argmax()
    goal = replay.reward[row].item() + 0.8 * values(learner.target, later, replay.offer[later])[pick]
    error = values(learner.online, row, replay.action[row, None]) - goal
    assert learner.loss(row).item() == pytest.approx(error.item() ** 2 / 2, rel=0.05, abs=1e-3)


def test_m4_no_gradient_flows_through_the_target(monkeypatch):
    learner = learner_after(320, network=rl.NetworkSettings(state_layers=(8,), recurrent=8))
    given = []
    monkeypatch.setattr(dqn.functional, "huber_loss", lambda *pair, **_: given.extend(pair) or pair[0])
    learner.loss(np.arange(16))
    value, goal = given
    assert value.requires_grad
    assert not goal.requires_grad


def test_m5_the_target_starts_as_a_copy_and_follows_training_steps_alone():
    learner = learner_after(0)
    assert same(learner.online, learner.target)
    learner = learner_after(384)
    rl.evaluate(learner.agent, line("validation"))
    assert learner.steps == 384
    assert not same(learner.online, learner.target)
    learner.advance()
    assert same(learner.online, learner.target)


def test_m8_no_anomaly_detection_and_the_batch_is_not_the_offer(monkeypatch):
    sizes = []
    loss = dqn.DQN.loss
    monkeypatch.setattr(dqn.DQN, "loss", lambda self, rows, _: sizes.append(len(rows)) or loss(self, rows))
    learner_after(160, batch_size=7)
    assert set(sizes) == {7}
    assert not torch.is_anomaly_enabled()


def test_m9_a_checkpoint_holds_optimisers_epsilon_counts_and_chance():
    first, second = learner_after(640, whiten=True), learner_after(0, whiten=True)
    second.restore(*first.checkpoint())
    assert (second.steps, second.epsilon) == (first.steps, first.epsilon)
    second.replay, second.player.table = first.replay, first.player.table
    for learner in (first, second):
        learner._update(learner.loss(learner.replay.sample(64, 1, learner.random)))
    assert same(first.online, second.online)


@pytest.mark.parametrize("head", [(), (8,)])
@pytest.mark.parametrize("rows", [50, 3000])
def test_a_value_is_the_same_alone_and_in_a_batch_that_shares_the_table(rows, head):
    torch.manual_seed(0)
    network = QNetwork(rl.NetworkSettings(state_layers=(8,), head_layers=head), (3,), 4)
    table, ids = torch.rand(rows, 4), torch.randint(-1, rows, (1000, 10))
    features = network.encode(torch.rand(1000, 3), None, None, table)
    assert torch.allclose(
        network.values(features, table, ids)[:5], network.values(features[:5], table, ids[:5]), atol=1e-6
    )


def test_a_saturated_memory_is_drawn_back_to_where_it_can_learn():
    inputs = torch.tensor([-3.5, 0.0, 0.5, 3.5], requires_grad=True)
    (4 * dqn.saturation(inputs.tanh())).backward()
    assert inputs.grad.tolist() == pytest.approx((2 * inputs.tanh()).tolist(), rel=0.05)
    assert dqn.saturation(torch.ones(2)).isfinite()

    learner = learner_after(320, network=rl.NetworkSettings(state_layers=(8,), recurrent=8), saturation=1.0)
    rows = learner.replay.sample(16, 1, learner.random)
    penalised, learner.settings = learner.loss(rows), replace(learner.settings, saturation=0.0)
    penalty = dqn.saturation(learner.batch(rows).encoded_by(learner.online))
    assert (penalised - learner.loss(rows)).item() == pytest.approx(penalty.item(), rel=1e-3)


def test_the_memory_rate_slows_the_rnns_input_weights_alone():
    def first_step(memory_rate):
        learner = learner_after(0, network=rl.NetworkSettings(recurrent=8), memory_rate=memory_rate)
        while not learner.updates:
            learner.advance()
        now, before = learner.online.memory, learner.average.memory
        return [(getattr(now, name) - getattr(before, name)).abs().max().item() for name in ("weight_ih", "weight_hh")]

    inputs, loop = first_step(1.0)
    assert first_step(0.1) == pytest.approx([inputs / 10, loop], rel=0.05)


def test_prioritised_replay_returns_to_the_steps_that_it_got_most_wrong():
    learner, drawn = learner_after(640, prioritised=True), []
    replay = learner.replay
    played = np.unique(replay.sample(10_000, 1, learner.random))
    replay.reward[wrong := played[:5]] += 1000
    learner.loss(played)  # which notes each one's error
    for _ in range(50):
        rows, weights = learner._draw()
        drawn += rows.tolist()
        assert len(rows) == QUICK.batch_size
        assert weights.mean() == pytest.approx(1)
        assert weights[np.isin(rows, wrong)].max(initial=0) < 1
    assert np.isin(drawn, wrong).mean() > 10 * len(wrong) / len(played)


def test_regularisers_on_worked_numbers():
    values = torch.tensor([[1.0, 1.0, -torch.inf]])
    assert dqn.soft_maximum(values, 0.5).item() == pytest.approx(1 + 0.5 * np.log(2))
    assert dqn.munchausen_bonus(torch.tensor([1.0]), values, 0.5, 0.9).item() == pytest.approx(0.9 * 0.5 * np.log(0.5))


@pytest.mark.parametrize(("dead", "weight"), [(True, 0), (False, 0.25)])
def test_a_return_stops_with_its_episode_and_only_a_time_out_bootstraps(dead, weight):
    replay = Replay(64, 1, spaces.Box(0, 9, (1,)), 1)
    for step, reward in enumerate([1, 2, 100, 100, 100]):
        replay.add(np.zeros((1, 1)), np.zeros((1, 0)), np.zeros((1, 1)), np.array([step == 2]))
        replay.complete(np.zeros(1), np.array([reward]), np.array([dead and step == 1]))
    assert [part.item() for part in replay.returns(np.array([0]), 4, 0.5, RewardUnit().convert)] == [2, 2, weight]
    assert 2 not in replay.sample(100, 1, np.random.default_rng(0))


def test_the_action_table_forgets_descriptions_that_are_out_of_use(monkeypatch):
    monkeypatch.setattr(action_table, "_CROWDED_ABOVE", 50 * 112)
    table, random, mask = action_table.ActionTable(3), np.random.default_rng(0), np.ones((2, 5))
    kept = table.identify(first := random.random((2, 5, 3), np.float32), mask)
    for _ in range(100):
        table.identify(random.random((2, 5, 3), np.float32), mask)
        if table.crowded:
            table.forget_unused(kept)
    assert len(table.descriptions) <= 60
    assert np.array_equal(table.descriptions[kept], first)
