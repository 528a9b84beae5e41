import numpy as np
import pytest
from stored_files import AGENT_FOR_1_1

from pickset.errors import PicksetError
from pickset.mario.agents import look_ahead
from pickset.mario.agents.live import LiveGame
from pickset.mario.env import MarioVectorEnv
from pickset.mario.evaluation import evaluate
from pickset.mario.game.actions import action_name


def test_looking_ahead_takes_an_agent_through_a_level_that_it_fails_alone():
    options = {"actions": "validation", "episodes": 2}
    assert evaluate(AGENT_FOR_1_1, "generated:4", **options).completion == 0
    assert evaluate(AGENT_FOR_1_1, "generated:4", look_ahead=True, **options).completion == 1


def test_the_search_alone_gets_further_than_random_play():
    options = {"level": "1-1", "actions": "validation", "episodes": 2, "policy": "random"}
    assert evaluate(look_ahead=True, **options).reward_mean > 3 * evaluate(**options).reward_mean


def test_the_game_follows_the_chosen_future_and_plays_only_what_is_on_offer():
    game = LiveGame(actions="validation", look_ahead=True)
    for _ in range(5):
        xs = [game.step() and game.x for _ in range(look_ahead.PLAN_EVERY)]
        assert game.futures().shape == (look_ahead.FUTURES, look_ahead.DEPTH, 2)
        assert np.array_equal(game.futures()[0, : len(xs), 0] - 8, xs)
    for _ in range(10):
        played = action_name([press.buttons for press in game.step()])
        assert played in {choice.name for choice in game.choices() if choice.allowed}
        for choice in game.choices():
            if choice.name == played:
                game.allow(choice.slot, False)


def test_each_games_futures_are_played_on_its_own_cartridge():
    env = MarioVectorEnv(2, level="1-1,lost-1-1", actions="validation", threads=1)
    search, (observation, _) = look_ahead.LookAhead(env, None), env.reset(seed=0)
    for step in range(80):
        observation, *_ = env.step(search.act(observation, np.full(2, step == 0), np.ones(2, bool)))
        foreseen = search.paths[[0, 1], search.chosen, step % look_ahead.PLAN_EVERY, 0]
        assert np.array_equal(foreseen, env.peek()["x"])


def test_nearest_seen_does_not_look_ahead():
    with pytest.raises(PicksetError, match="nearest-seen"):
        evaluate(policy="nearest-seen", look_ahead=True)


def test_an_agent_whose_own_future_goes_well_is_not_overruled():
    shown, alone = (LiveGame(actions="validation", look_ahead=ahead) for ahead in (True, False))
    for _ in range(20):
        assert [press.buttons for press in shown.step()] == [press.buttons for press in alone.step()]
