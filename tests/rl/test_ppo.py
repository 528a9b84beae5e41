from dataclasses import replace

import numpy as np
import pytest
import torch
from toy import QUICK_PPO, line

from pickset import rl
from pickset.compute.devices import made_ahead
from pickset.errors import PicksetError
from pickset.rl import ppo
from pickset.rl.learner import Batch
from pickset.rl.surprise import draw_surprising


@pytest.mark.parametrize(("dead", "last"), [(True, 2 - 20), (False, 2 + 0.5 * 30 - 20)])
def test_an_advantage_stops_with_its_episode_and_only_a_time_out_bootstraps(dead, last):
    reward, value = np.array([[1.0, 2, 99, 4]]).T, np.array([[10.0, 20, 30, 40, 50]]).T
    terminated, final = np.array([[False, dead, False, False]]).T, np.array([[False, False, True, False]]).T
    result = ppo.advantages(reward, value, terminated, final, discount=0.5, gae_lambda=0.5)
    assert result[:, 0].tolist() == [(1 + 0.5 * 20 - 10) + 0.25 * last, last, 0, 4 + 0.5 * 50 - 40]


def test_the_gain_is_clipped_only_where_that_lowers_it():
    ratio, advantage = torch.tensor([2.0, 2.0, 0.5, 0.5]), torch.tensor([1.0, -1.0, 1.0, -1.0])
    assert ppo.clipped_gain(ratio, advantage, 0.25).tolist() == [1.25, -2.0, 0.5, -0.75]


def test_every_played_step_is_learned_from_and_no_step_that_only_resets(monkeypatch):
    learner, seen = ppo.PPO(line(), QUICK_PPO), set()
    batch = learner.batch
    monkeypatch.setattr(learner, "batch", lambda rows: seen.update(rows.tolist()) or batch(rows))
    learner.start()
    for _ in range(15):
        learner.advance()
    assert seen == {16 * step + env for step in range(14) if step % 7 != 6 for env in range(16)}


@pytest.mark.parametrize("seed", range(4))
def test_surprising_steps_are_drawn_first_and_weighted_to_stand_for_all(seed):
    random = np.random.default_rng(seed)
    advantage = random.standard_t(2, 200).astype(np.float32) * (seed > 0)
    count, totals = int(random.integers(40, 199)), np.zeros(200)
    for _ in range(3000):
        drawn, weights = draw_surprising(advantage, count, random)
        assert len(set(drawn)) == count and (not seed or abs(advantage).argmax() in drawn)
        totals[drawn] += weights / count * 200 / 3000
    assert totals == pytest.approx(1, abs=0.25)


def test_it_learns_from_a_share_of_its_steps(tmp_path):
    agent = rl.train(line(), tmp_path, replace(QUICK_PPO, share=0.4), steps=15_000, quiet=True)
    assert rl.evaluate(agent, line("test", 64)).returns.mean() > -2


def test_the_rate_falls_to_nothing_as_the_budget_ends():
    learner, shares = ppo.PPO(line(), replace(QUICK_PPO, cooldown=0.5)), []
    for learner.progress in (0, 0.5, 0.75, 1, 1.1):
        shares.append(learner.rate_share)
    assert shares == [1, 1, 0.5, 0, 0]


NETWORKS = {
    "residual": QUICK_PPO.network,
    "gated": replace(QUICK_PPO.network, gated=True),
    "recurrent head": rl.NetworkSettings(state_layers=(32,), recurrent=16, head_layers=(32,), previous_action=True),
}


@pytest.mark.parametrize("network", NETWORKS)
def test_it_learns_to_use_actions_that_it_never_trained_on(tmp_path, network):
    agent = rl.train(line(), tmp_path, replace(QUICK_PPO, network=NETWORKS[network]), steps=10_000, quiet=True)
    assert rl.evaluate(agent, line("test", 64)).returns.mean() > -2  # random play gets under -6


def test_a_gated_run_begins_as_an_agent_without_gates_but_not_the_reverse():
    plain, gated = (
        ppo.PPO(line(), replace(QUICK_PPO, network=NETWORKS[name]), seed)
        for seed, name in enumerate(("residual", "gated"))
    )
    gated.start_from(plain.agent)
    observation, starting = (env := line()).reset(seed=0)[0], np.ones(env.num_envs, bool)
    values = [rl.Player(each.agent, env.num_envs).values(observation, starting) for each in (plain, gated)]
    assert np.array_equal(*values)
    with pytest.raises(PicksetError, match="gated=True"):
        plain.start_from(gated.agent)


def test_the_barrier_raises_an_action_that_entropy_has_given_up(monkeypatch):
    def slope(barrier):
        learner = ppo.PPO(line(), replace(QUICK_PPO, barrier=barrier))
        values = torch.tensor([[0.0, -3.0, 0.0]], requires_grad=True)  # the second has a chance of 1e-13
        offer, zero = torch.tensor([[1, 2, -1]]), torch.zeros(1)
        monkeypatch.setattr(learner.online, "values", lambda *_: values.masked_fill(offer < 0, -torch.inf))
        seen = Batch(torch.zeros(1, 1), zero.long(), zero, offer, zero)
        learner.loss(ppo.Lesson(seen, zero.long(), zero, zero, zero, zero + 1)).backward()
        return values.grad[0, 1].item()

    assert abs(slope(0.0)) < 1e-9 and slope(0.5) < -0.01


@pytest.mark.parametrize("device", ["cpu", "cuda"])  # naming a GPU needs none
def test_batches_that_are_made_ahead_come_in_order(device):
    assert list(made_ahead(torch.device(device), lambda item: 2 * item, range(50))) == list(range(0, 100, 2))
