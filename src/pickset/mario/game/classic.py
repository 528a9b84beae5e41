"""The game as gym-super-mario-bros 9.1.0 plays it: where it starts, what it pays, reports and skips.

Its emulator ends a step after the game has read the pad and before it acts on it, so buttons work one step late. They
do here too, and the same buttons then give the same play.
"""

import numpy as np

from pickset.compute.kernels import kernel
from pickset.mario.game import life, ram
from pickset.nes import layout
from pickset.nes.console import run_frame

REWARDS = ("classic", "paper")  # 9.1.0's, and 7.4.0's
CLASSIC, PAPER = range(len(REWARDS))
COMPONENTS = ("progress", "time", "score", "coins", "powerup", "completion", "death")

# What an episode remembers, beside its `life.GAME`.
MEMO = np.dtype(
    [(name, np.int64) for name in ("level", "buttons", "furthest", "score", "coins", "power", "flag_paid")], align=True
)
# The info that changes, under that package's names.
NUMBERS = (
    "area", "coins", "left_x_pos", "level", "life", "lives", "player_state", "powerup_level", "progress",
    "progress_max", "score", "stage", "status_value", "time", "world", "x_pos", "x_pos_max", "y_pixel", "y_pos",
    "y_viewport",
)  # fmt: skip
TOTALS = ("reward_total_unclipped", "reward_total_clipped")
FLAGS = ("clear", "death", "flag_get", "is_dead", "is_dying", "is_game_over", "is_stage_over", "is_world_over")
_GROUPS = {"numbers": (NUMBERS, np.int64), "totals": (TOTALS, np.float64), "flags": (FLAGS, np.bool_)}
_REST = [("enemy_types", np.int64, 5), ("components", np.float64, len(COMPONENTS)), ("name", np.int64)]
REPORT = np.dtype([(name, kind) for names, kind in _GROUPS.values() for name in names] + _REST, align=True)
# The same bytes with a field for each group, which NumPy takes apart several times faster.
GROUPED_REPORT = np.dtype([(group, kind, len(names)) for group, (names, kind) in _GROUPS.items()] + _REST, align=True)


@kernel
def begin(game: np.void, memo: np.void, state: np.ndarray) -> None:
    life.begin(game, state)
    memo["buttons"], memo["furthest"], memo["flag_paid"] = 0, game["x"], False
    memo["score"], memo["coins"], memo["power"] = _score(state), _coins(state), min(state[ram.POWER], 2)


@kernel
def play_frame(code: int, game: np.void, memo: np.void, buttons: int, reward: int, report: np.void) -> None:
    """Run a frame, add its reward to the report's, and note in the game whether the episode has ended."""
    state = game["console"]
    _run(code, state, memo, buttons)
    game["frames"] += 1
    dead, flag = _is_dying(state) or state[ram.ROUTINE] == ram.LOSING_LIFE, _has_flag(state)
    x, clock = ram.x_of(state, 0), ram.clock(state)
    stride = x - game["x"] if reward == PAPER else max(x - memo["furthest"], 0)
    progress, time = stride * (abs(stride) <= life.LONGEST_STRIDE), min(clock - game["clock"], 0)
    game["x"], game["clock"], memo["furthest"] = x, clock, max(memo["furthest"], x)
    score, coins, power = _score(state), _coins(state), min(state[ram.POWER], 2)
    points, found = max(score - memo["score"], 0), coins - memo["coins"]
    found = max(found + 100 * (found < -50), 0)  # a hundred coins turn into a life
    extra = reward == CLASSIC
    parts = (
        float(progress),
        float(time),
        extra * points / 100,
        extra * found * 5.0,
        extra * (power - memo["power"]) * 5.0,
        extra * (flag and not memo["flag_paid"]) * 50.0,
        float(-life.DEATH_PENALTY * dead),
    )
    memo["score"], memo["coins"], memo["power"], memo["flag_paid"] = score, coins, power, memo["flag_paid"] | flag
    total = 0.0
    for index in range(len(COMPONENTS)):
        report["components"][index] += parts[index]
        total += parts[index]
    report["reward_total_unclipped"] += total
    report["reward_total_clipped"] += max(-life.REWARD_LIMIT, min(total, life.REWARD_LIMIT))

    if state[layout.CRASHED]:
        game["outcome"] = life.CUT
    elif state[ram.WHOLE_GAME]:
        if state[ram.MODE] == 2 and ram.level_of(state) >= life.LAST_LEVEL:
            game["outcome"] = life.FINISHED
        elif state[ram.LIVES] == 0xFF:
            game["outcome"] = life.DIED
    elif dead or flag:
        game["outcome"] = life.DIED if dead else life.FINISHED


@kernel
def is_scene(state: np.ndarray) -> bool:
    """Whether `skip_scenes` may have anything to do."""
    return state[ram.ROUTINE] != ram.IN_CONTROL or state[ram.MODE] == 2 or state[ram.PIPE_TIMER] > 1 or _is_dying(state)


@kernel
def skip_scenes(code: int, game: np.void, memo: np.void) -> None:
    """Hurry through whatever the player would only watch: a death, a pipe, the way to the next level."""
    state = game["console"]
    if _is_dying(state):
        state[ram.ROUTINE] = ram.LOSING_LIFE
        _run(code, state, memo, 0)
    if state[ram.MODE] == 2:
        clock = ram.clock(state)
        for _ in range(life.LONGEST_SCENE):
            if ram.clock(state) != clock:
                break
            _run(code, state, memo, 0)
    if 1 < state[ram.PIPE_TIMER] < 255:
        state[ram.PIPE_TIMER] = 1
    for _ in range(life.LONGEST_SCENE):
        if state[ram.MODE] != 2 and (state[ram.ROUTINE] >= ram.IN_CONTROL or state[ram.ROUTINE] == ram.LOSING_LIFE):
            return
        state[ram.TITLE_CARD_TIMER] = 0
        _run(code, state, memo, 0)
    game["outcome"] = life.CUT


@kernel
def clear_reward(report: np.void) -> None:
    report["reward_total_unclipped"] = report["reward_total_clipped"] = 0.0
    for index in range(len(COMPONENTS)):
        report["components"][index] = 0.0


@kernel
def fill_report(state: np.ndarray, memo: np.void, report: np.void) -> None:
    """All of it but the reward."""
    report["name"], report["level"] = memo["level"], ram.level_of(state)
    report["world"], report["stage"], report["area"] = state[ram.WORLD] + 1, state[ram.STAGE] + 1, state[ram.AREA] + 1
    report["score"], report["coins"], report["time"] = _score(state), _coins(state), ram.clock(state)
    report["life"] = report["lives"] = state[ram.LIVES]
    report["player_state"] = state[ram.ROUTINE]
    report["status_value"], report["powerup_level"] = state[ram.POWER], min(state[ram.POWER], 2)
    report["x_pos"] = report["progress"] = ram.x_of(state, 0)
    report["x_pos_max"] = report["progress_max"] = memo["furthest"]
    report["left_x_pos"] = ram.x_of(state, 0) - ram.screen_left(state) & 0xFF
    report["y_pixel"], report["y_viewport"] = state[ram.Y_ON_SCREEN], state[ram.SCREEN_ROW]
    report["y_pos"] = (255 if state[ram.SCREEN_ROW] else 510) - report["y_pixel"]
    report["is_dying"], report["is_dead"] = _is_dying(state), state[ram.ROUTINE] == ram.LOSING_LIFE
    report["death"], report["is_game_over"] = report["is_dying"] or report["is_dead"], state[ram.LIVES] == 0xFF
    report["is_stage_over"], report["is_world_over"] = _is_on_flagpole(state), state[ram.MODE] == 2
    report["flag_get"] = report["clear"] = _has_flag(state)
    for slot in range(5):
        report["enemy_types"][slot] = state[ram.KIND + ram.ENEMIES[0] + slot]


@kernel
def _run(code: int, state: np.ndarray, memo: np.void, buttons: int) -> None:
    run_frame(code, state, memo["buttons"])
    memo["buttons"] = buttons


@kernel
def _score(state: np.ndarray) -> int:
    return ram.decimal(state, ram.SCORE, 6)


@kernel
def _coins(state: np.ndarray) -> int:
    return ram.decimal(state, ram.COINS, 2)


@kernel
def _is_dying(state: np.ndarray) -> bool:
    return state[ram.ROUTINE] == ram.DYING or state[ram.SCREEN_ROW] > 1


@kernel
def _is_on_flagpole(state: np.ndarray) -> bool:
    """That package looks for the flag of a castle beyond the pole, which a level of ours need not have."""
    return state[ram.STANCE] == 3 and state[ram.ROUTINE] in (ram.ON_FLAGPOLE, ram.WALKING_TO_CASTLE)


@kernel
def _has_flag(state: np.ndarray) -> bool:
    return state[ram.MODE] == 2 or _is_on_flagpole(state)
