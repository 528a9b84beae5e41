import json
import shutil

import pytest
from PIL import Image
from stored_files import AGENT_FOR_1_1

from pickset.errors import PicksetError
from pickset.mario.agents.live import LiveGame
from pickset.mario.evaluation import evaluate
from pickset.mario.game.actions import action_name
from pickset.mario.video import play


def test_the_shipped_agent_finishes_with_unseen_actions_and_random_play_does_not(pickset):
    score = json.loads(pickset("mario", "evaluate", "--actions", "validation", "--json").stdout)
    low, high = score["completion_interval"]
    assert 0.85 < low <= score["completion"] <= high
    assert (score["episodes"], score["train_actions_offered"]) == (100, 0)
    assert score["pipe2"] >= score["pipe3"] >= score["pipe4"] >= score["completion"]
    assert score["reward_mean"] > 2800
    assert evaluate(actions="validation", policy="random", episodes=20).completion == 0


def test_an_agent_of_format_1_plays_as_well_as_it_did():
    assert evaluate(AGENT_FOR_1_1, actions="validation").completion >= 0.95


def test_nearest_seen_is_the_agent_itself_on_training_actions():
    own, nearest = (evaluate(actions="train", episodes=4, policy=policy) for policy in ("agent", "nearest-seen"))
    assert own.reward_mean == nearest.reward_mean


def test_a_gif_runs_at_game_speed_with_the_pad_below(tmp_path):
    video = play(out=tmp_path / "mario.gif", actions="validation")
    assert video.outcome == "finished"
    with Image.open(video.path) as gif:
        assert gif.size == (256, 272)
        pads = {gif.seek(frame) or gif.convert("RGB").crop((0, 240, 96, 272)).tobytes() for frame in range(200)}
        assert gif.n_frames > 500
    assert len(pads) > 3


def test_a_video_replaces_only_an_earlier_video(tmp_path):
    (out := tmp_path / "mario.gif").write_text("notes")
    with pytest.raises(PicksetError, match="--force"):
        play(out=out)
    assert out.read_text() == "notes"


@pytest.mark.parametrize(
    "options",
    [
        {"episodes": -1},
        {"offer": 10**30},
        {"seed": -1},
        {"sticky": float("nan")},
        {"random_start": 10**20},
        {"offer": -3},
    ],
    ids=str,
)
def test_a_bad_number_gets_a_message(options):
    with pytest.raises(PicksetError):
        evaluate(**options)


def test_an_mp4_can_be_read_back(tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    video = play(level="1-1", out=tmp_path / "mario.mp4", offer=3, actions="validation")
    frames, seconds = ffmpeg.count_frames_and_secs(video.path)
    assert frames / seconds == pytest.approx(30, abs=1)


def test_a_live_game_never_plays_an_action_that_was_taken_away():
    game = LiveGame(actions="train")
    for _ in range(20):
        best = max((choice for choice in game.choices() if choice.allowed), key=lambda choice: choice.value)
        game.allow(best.slot, False)
        allowed = {choice.name for choice in game.choices() if choice.allowed}
        assert action_name([press.buttons for press in game.step()]) in allowed
    game.hand_unseen([5])
    assert [choice.slot for choice in game.choices() if choice.unseen] == [5]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train --out run --level 9-9", "no level '9-9'"),
        ("train --out run --set learning_rate=0.01", "Did you mean learner.learning_rate?"),
        ("train --out run --set games=0", "games must be a number above 0"),
        ("train --out run --set teacher_share=0.5", "only if observation is pixels"),
        ("train --out run --set learner.network.state_layers=[0]", "state_layers must be a whole number"),
        ("train --out run --preset best", "no preset 'best'"),
        ("train --out run --set speed=3", "no setting 'speed'"),
        ("train --out run --set learner.batch_size=0", "batch_size"),
        ("train --out run --minutes 1 --steps 5", "either minutes or steps"),
        ("train --out run --rom missing.nes", "super-mario-bros.nes"),
        ("train --out run --level game", "--level all"),
        ("evaluate --agent best", "all-levels or zero-shot"),
        ("evaluate --level missing.json --agent zero-shot", "no level file"),
        ("levels --out level.png --seed -1", "seed must be"),
        ("evaluate missing", "not a run folder"),
        ("play --out mario.avi", ".gif or .mp4"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(pickset, tmp_path, arguments, cause):
    done = pickset("mario", *arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert cause in done.stderr
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("damage", [lambda b: b[:-100], lambda b: b[:-9] + bytes([b[-9] ^ 1]) + b[-8:], lambda b: b""])
def test_damaged_weights_are_refused(tmp_path, damage):
    weights = shutil.copytree(AGENT_FOR_1_1, tmp_path / "run") / "weights.safetensors"
    weights.write_bytes(damage(weights.read_bytes()))
    with pytest.raises(PicksetError, match=r"weights\.safetensors is damaged"):
        evaluate(tmp_path / "run")
