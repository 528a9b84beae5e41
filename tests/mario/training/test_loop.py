import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from stored_files import AGENT_FOR_1_1

from pickset.errors import PicksetError
from pickset.mario import paper
from pickset.mario.agents import store
from pickset.mario.agents.presets import make_settings, paper_schedule
from pickset.mario.evaluation import evaluate
from pickset.mario.game import actions
from pickset.mario.training import loop, train
from pickset.mario.training.loop import training_env
from pickset.mario.training.validation import Validation
from pickset.rl.dqn import DQN
from pickset.runs.directory import open_run

SMALL = {
    "games": 8,
    "validation_episodes": 2,
    "learner.warm_up": 64,
    "learner.batch_size": 16,
    "learner.steps_per_update": 64,
    "learner.replay_size": 1024,
    "learner.validate_every": 256,
}


def train_briefly(out, preset="default", steps=512, device="cpu", **changes):
    return train(out, preset=preset, steps=steps, changes=SMALL | changes, threads=1, device=device, quiet=True)


@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        ("default", {}),
        ("default", {"presses": 4}),
        ("default", {"descriptions": "learned"}),
        ("default", {"hold_out": "combinations", "level": "1-1,3-2"}),
        ("pixels", {}),
        ("paper-ff", {"offer_each_step": True, "sufficient_sets": False}),
        ("paper-rnn", {}),
        ("paper-rnn-long", {}),
    ],
)
def test_m1_training_plays_only_training_actions_and_scoring_offers_none(tmp_path, preset, changes):
    assert train_briefly(tmp_path, preset, **changes).steps == 512
    run, split = open_run(tmp_path), store.make_env(store.load(tmp_path).settings, 1).split
    assert [row["steps"] for row in run.metrics() if row["loss"] > 0] == [256, 512]
    played = np.flatnonzero(run.load("actions-played")[0]["counts"])
    assert len(played) > 10
    assert {actions.part_of(split, action) for action in played} == {actions.TRAIN}
    assert evaluate(tmp_path, episodes=2, policy="random").train_actions_offered == 0
    assert evaluate(tmp_path, episodes=2, policy="random", actions="train").train_actions_offered > 30


SMALL_PPO = {"level": "1-1", "games": 16, "validation_episodes": 2, "ppo.rollout": 8}


def test_default_learns_by_ppo_unless_a_setting_of_double_dqn_is_changed():
    assert make_settings().ppo and make_settings(changes={"learner.entropy": 0.02, "ppo.clip": 0.1}).ppo
    assert make_settings(changes={"learner.entropy": 0.02}).ppo is None


def test_default_plays_only_training_actions_with_ppo(tmp_path):
    train(tmp_path, steps=512, changes=SMALL_PPO, threads=1, quiet=True)
    run, split = open_run(tmp_path), store.make_env(store.load(tmp_path).settings, 1).split
    assert run.metrics()[-1]["entropy"] > 0
    played = np.flatnonzero(run.load("actions-played")[0]["counts"])
    assert {actions.part_of(split, action) for action in played} == {actions.TRAIN}


def test_a_run_that_began_with_double_dqn_goes_on_with_it(tmp_path):
    changes, options = {"games": 8, "validation_episodes": 2, "practice": False}, {"threads": 1, "quiet": True}
    train(tmp_path, steps=16, changes=changes | {"ppo": None}, **options)
    assert train(tmp_path, steps=32, changes=changes, **options).steps == 32
    assert train(tmp_path, steps=48, changes=changes, force=True, **options).steps == 48
    assert store.load(tmp_path).settings.ppo is None


def test_mario_learns(tmp_path):
    """From nothing, and from generated levels alone, to get much further in levels that he has not seen."""
    changes = {"level": "generated:0..31@0", "games": 128, "validation_episodes": 32, "ppo.rollout": 16}
    changes |= {"ppo.batch_size": 512, "ppo.network.state_layers": [64], "ppo.network.residual_layers": 0}

    def reward(folder, steps):
        outcome = train(folder, preset="zero-shot", steps=steps, changes=changes, threads=1, quiet=True)
        return outcome.validation["reward"]

    before, after = reward(tmp_path / "before", 1), reward(tmp_path / "after", 150_000)
    assert after > max(3 * before, 250), (before, after)


def test_a_run_begins_with_anothers_weights_and_goes_on_without_it(tmp_path):
    options = {"preset": "all-levels", "threads": 1, "quiet": True, "changes": SMALL_PPO}
    train(tmp_path / "first", **options | {"preset": "zero-shot"}, steps=256, seed=1)
    train(tmp_path / "second", **options, steps=16, start_from=tmp_path / "first")  # too few steps for an update
    first, second = (store.load(tmp_path / name).agent.network.parameters() for name in ("first", "second"))
    assert all(map(torch.equal, first, second, strict=True))
    with pytest.raises(PicksetError, match="split_seed"):
        train(tmp_path / "third", **options, steps=16, start_from=tmp_path / "first", split_seed=1)
    assert not (tmp_path / "third").exists()
    shutil.rmtree(tmp_path / "first")
    assert train(tmp_path / "second", **options, steps=256, start_from=tmp_path / "first").steps == 256


def test_a_run_whose_map_has_the_snapshots_of_version_1_goes_on(tmp_path):
    train_briefly(tmp_path, steps=256)
    arrays = (run := open_run(tmp_path)).load("map-1-1")[0]
    run.save("map-1-1", arrays | {"starts": arrays["starts"][:, :0x1140].copy()})
    assert train_briefly(tmp_path).steps == 512


def test_training_keeps_to_its_threads_and_leaves_the_callers_as_they_were(tmp_path, monkeypatch):
    before, during, advance = torch.get_num_threads(), set(), DQN.advance
    monkeypatch.setattr(DQN, "advance", lambda *given: during.add(torch.get_num_threads()) or advance(*given))
    train(tmp_path, steps=16, changes=SMALL | {"practice": False}, threads=before + 1, quiet=True)
    assert (during, torch.get_num_threads()) == ({before + 1}, before)


def test_m6_validation_is_greedy_over_several_episodes_and_repeats_exactly():
    mario = store.load(AGENT_FOR_1_1)
    settings = make_settings(changes={"validation_episodes": 8, "stop_at": [0.5, 0, 0]})
    validate = Validation(settings)
    assert validate(mario.agent) == Validation(settings)(mario.agent)
    assert len(np.unique(validate.envs["completion"].ids, axis=0)) == 8


def test_a_lucky_validation_does_not_end_training():
    good, bad = (store.load(AGENT_FOR_1_1).agent for _ in range(2))
    bad.network.from_state.weight.data.neg_()
    validate = Validation(make_settings(changes={"validation_episodes": 4, "stop_at": [0.5, 0, 0]}))
    solved, offers = [], set()
    for agent in (good, bad, good, good, good):
        solved.append(validate(agent)["solved"])
        offers.add(validate.envs["completion"].ids.tobytes())
    assert solved == [False, False, False, False, True]
    assert len(offers) >= 3


def test_the_papers_networks_have_its_sizes():
    def size(preset):
        settings = make_settings(preset, SMALL)
        return sum(weight.numel() for weight in DQN(training_env(settings), settings.learner).online.parameters())

    assert size("paper-rnn") == 288_513
    assert [round(size(preset) / 1e6, 2) for preset in ("paper-baseline", "paper-ff")] == [1.69, 1.72]


@pytest.mark.parametrize("preset", ["paper-baseline", "paper-ff", "paper-rnn"])
def test_the_exact_schedule_is_the_authors_learner(preset):
    settings = make_settings(preset, paper_schedule(preset))
    s = settings.learner
    assert (settings.games, settings.reward_scale, s.steps_per_update, s.n_steps, s.average_over) == (1, 1, 1, 1, 1)
    assert (s.discount, s.huber, s.replay_size, s.target_every) == (0.9, 1, 30_000, 5_000)
    assert settings.smallest_offer == settings.offer == 64
    assert not (s.whiten or s.temperature or s.rate_halved_at or settings.practice)


def test_replay_keeps_each_frame_once_and_gives_back_the_stacks():
    settings = make_settings("paper-rnn", SMALL | {"learner.warm_up": 10**6})
    learner = DQN(training_env(settings), settings.learner)
    learner.start()
    seen = []
    for _ in range(6):
        seen.append(learner.observation["state"])
        learner.advance()
    assert (learner.replay.state.shape[1:], learner.replay.state.dtype) == ((2, 84, 84), np.uint8)
    assert np.array_equal(learner.replay.situations(np.arange(48)).state, np.concatenate(seen))


def test_the_same_seed_gives_the_same_weights_and_an_unsolved_run_says_where_it_is_stuck(tmp_path):
    outcomes = [train_briefly(tmp_path / name) for name in "ab"]
    first, second = (store.load(outcome.folder).agent.network.parameters() for outcome in outcomes)
    assert all(map(torch.equal, first, second, strict=False))
    assert "stuck most often in 1-1 near x" in outcomes[0].summary


def test_every_sittings_preparation_counts_as_training_time(tmp_path, monkeypatch):
    fit = loop.fit  # a teacher, for one, trains on whenever the budget grows
    monkeypatch.setattr(loop, "fit", lambda *given, **options: fit(*given, **options | {"head_start": 1000}))
    assert [train_briefly(tmp_path, steps=steps, practice=False).seconds // 1000 for steps in (256, 512)] == [1, 2]


def test_the_paper_command_prints_its_rows_beside_the_published_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "RUNS", [(name, preset, changes | SMALL) for name, preset, changes in paper.RUNS])
    rows = {row.name: row for row in paper.reproduce(tmp_path, steps=256, episodes=1, workers=1, quiet=True)}
    assert rows["paper-rnn"].steps == 256
    assert rows["Published: maRLios + RNN"].reward == 716.9
    assert {file.name for file in tmp_path.glob("*.png")} == {"figure3.png", "figure4.png"}


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_saves_and_the_same_command_goes_on(tmp_path):
    options = [f"--set={name}={value}" for name, value in SMALL.items()]
    command = [sys.executable, "-m", "pickset", "mario", "train", "--out", tmp_path, "--threads", "1", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "metrics.jsonl").exists():
            assert process.poll() is None
            time.sleep(0.05)
        with pytest.raises(PicksetError, match="Another process"):
            train_briefly(tmp_path)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    saved = open_run(tmp_path).metrics()
    train_briefly(tmp_path, steps=saved[-1]["steps"] + 256)
    assert open_run(tmp_path).metrics()[: len(saved)] == saved
    assert open_run(tmp_path).metrics()[-1]["steps"] == saved[-1]["steps"] + 256


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("preset", ["default", "pixels", "paper-rnn"])
def test_a_gpu_trains_and_plays_as_the_processor_does(tmp_path, preset):
    assert train_briefly(tmp_path, preset, device="cuda").steps == 512
    assert evaluate(episodes=20, actions="validation", device="cuda").completion >= 0.8
