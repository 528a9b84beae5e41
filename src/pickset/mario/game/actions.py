"""Actions as sequences of button presses, their split into train, validation and test, and each episode's offer.

An action's id has one base-24 digit for each press, the first press lowest; 0 is NOOP. Membership of a split is a
function of the id, and offers are drawn by rejection, so the 331,776 four-press actions need no table.
"""

from itertools import product

import numpy as np

from pickset.compute.kernels import kernel
from pickset.errors import PicksetError
from pickset.mario.game.chance import below, scramble
from pickset.nes.layout import DOWN, LEFT, RIGHT, UP, A, B
from pickset.runs.numbers import whole

BUTTON_NAMES = {A: "A", B: "B", DOWN: "down", LEFT: "left", RIGHT: "right", UP: "up"}
DESCRIBED = np.array([A, B, DOWN, LEFT, RIGHT], np.uint8)  # the order of a press's five numbers in a description
PRESSES = np.array(list(map(sum, product((0, LEFT, RIGHT), (0, DOWN), (0, B), (0, A)))), np.uint8)
KINDS = len(PRESSES)
NOOP = 0
TRAIN, VALIDATION, TEST = range(3)
SPLITS = ("train", "validation", "test")
_HELD_OUT_SHARE = 0.15
JUMP_SET, RIGHT_SET = 1, 2

_RIGHT_ONLY = (0, RIGHT, RIGHT | A, RIGHT | B, RIGHT | A | B)
_SIMPLE = (*_RIGHT_ONLY, A, LEFT)
FIXED_SETS = {
    "right-only": _RIGHT_ONLY,
    "simple": _SIMPLE,
    "complex": (*_SIMPLE, LEFT | A, LEFT | B, LEFT | A | B, DOWN, UP),
}

SPLIT = np.dtype(
    [("presses", np.int64), ("by_combination", np.bool_), ("seed", np.int64), ("parts", np.int8, KINDS**2)], align=True
)


def make_split(seed: int = 0, presses: int = 2, hold_out: str = "actions") -> np.void:
    """Split 70:15:15. With `hold_out="combinations"`, six of the 24 presses occur in no training action at all."""
    if presses not in (2, 3, 4):
        raise PicksetError(f"An action has 2, 3 or 4 presses, not {presses}.")
    if hold_out not in ("actions", "combinations"):
        raise PicksetError(f"A split holds out actions or combinations, not {hold_out!r}.")
    split, seed = np.zeros(1, SPLIT)[0], whole("split_seed", seed, 0, 2**63 - 1)
    split["presses"], split["by_combination"], split["seed"] = presses, hold_out == "combinations", seed
    # Each stratum is split by itself, so that every part has its own jump and right sets.
    members = np.arange(1, KINDS if split["by_combination"] else KINDS**2)
    strata = np.array([sufficient_sets(member, 1 if split["by_combination"] else 2) for member in members.tolist()])
    random = np.random.default_rng(seed)
    for stratum in np.unique(strata):
        shuffled = random.permutation(members[strata == stratum])
        held = int(len(shuffled) * _HELD_OUT_SHARE + 0.45) or 1
        split["parts"][shuffled[:held]], split["parts"][shuffled[held : 2 * held]] = TEST, VALIDATION
    return split


def split_index(name: str) -> int:
    if name not in SPLITS:
        raise PicksetError(f"There are no {name!r} actions. Use train, validation or test.")
    return SPLITS.index(name)


@kernel
def press_of(action: int, position: int) -> int:
    """The pad's buttons during one press of an action."""
    for _ in range(position):
        action //= KINDS
    return PRESSES[action % KINDS]


@kernel
def sufficient_sets(action: int, presses: int) -> int:
    """JUMP_SET if A is always held, right sometimes and left never; plus RIGHT_SET if right always, A sometimes."""
    always, sometimes = 0xFF, 0
    for position in range(presses):
        always &= press_of(action, position)
        sometimes |= press_of(action, position)
    jumps = always & A != 0 and sometimes & (RIGHT | LEFT) == RIGHT
    return JUMP_SET * jumps + RIGHT_SET * (always & RIGHT != 0 and sometimes & A != 0)


@kernel
def part_of(split: np.void, action: int) -> int:
    """TRAIN, VALIDATION or TEST; or -1 for an action that mixes validation and test combinations."""
    if split["by_combination"]:
        found = 0
        for _ in range(split["presses"]):
            found |= split["parts"][action % KINDS]
            action //= KINDS
        return found if found <= TEST else -1
    if split["presses"] > 2 and action != NOOP:  # it shares the part of a two-press action chosen by hash
        action = scramble(action + (split["seed"] << 20)) % KINDS**2
    return split["parts"][action]


@kernel
def part_size(split: np.void, part: int) -> int:
    """How many actions a part has, NOOP aside."""
    size = 0
    for action in range(1, KINDS ** split["presses"]):
        size += part_of(split, action) == part
    return size


@kernel
def draw_action(game: np.void, split: np.void, part: int, sets: int) -> int:
    """A random action of the part other than NOOP, and from one of `sets` unless that is 0."""
    count = KINDS ** split["presses"]
    while True:
        action = 1 + below(game, count - 1)
        if part_of(split, action) == part and (sets == 0 or sufficient_sets(action, split["presses"]) & sets):
            return action


@kernel
def draw_offer(game: np.void, split: np.void, part: int, sufficient: bool, noop: bool, offer: np.ndarray) -> None:
    """Fill `offer`: one action each from the jump and right sets, NOOP, then distinct actions of the part."""
    first = 0
    if sufficient:
        offer[0], offer[1] = draw_action(game, split, part, JUMP_SET), draw_action(game, split, part, RIGHT_SET)
        first = 2
    if noop:
        offer[first] = NOOP
        first += 1
    slot = first
    while slot < len(offer):
        offer[slot] = action = draw_action(game, split, part, 0)
        repeats = 0
        for earlier in range(first, slot):
            repeats += offer[earlier] == action
        slot += repeats == 0


@kernel
def spell_out(offer: np.ndarray, buttons: np.ndarray, descriptions: np.ndarray) -> None:
    """For K ids, fill K x presses pad bytes and K x (5 * presses) descriptions."""
    for slot in range(len(offer)):
        for position in range(buttons.shape[1]):
            buttons[slot, position] = press = press_of(offer[slot], position)
            for bit in range(len(DESCRIBED)):
                descriptions[slot, position * len(DESCRIBED) + bit] = press & DESCRIBED[bit] != 0


def members(split: np.void, part: int) -> np.ndarray:
    """The ids of a part, NOOP aside."""
    return np.array([action for action in range(1, KINDS ** split["presses"]) if part_of(split, action) == part])


def describe(actions: np.ndarray, presses: int) -> tuple[np.ndarray, np.ndarray]:
    """The pad bytes and the descriptions of some ids."""
    buttons = np.empty((len(actions), presses), np.uint8)
    descriptions = np.empty((len(actions), presses * len(DESCRIBED)), np.float32)
    spell_out(np.array(actions, np.int32), buttons, descriptions)
    return buttons, descriptions


def action_name(buttons: np.ndarray) -> str:
    """For example `A+right, B+right`."""
    return ", ".join("+".join(name for bit, name in BUTTON_NAMES.items() if press & bit) or "NOOP" for press in buttons)
