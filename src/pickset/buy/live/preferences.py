"""The loadout and the players' roles, kept with the user's settings."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from pickset.buy.catalogue import ITEMS, SIDES, find_item
from pickset.buy.game.spelling import parse_side
from pickset.buy.live.config import settings_folder
from pickset.buy.question.given import ROLES
from pickset.errors import PicksetError
from pickset.runs.files import write_whole

FORMAT = 1
MAX_ROLES = 1000  # the latest are kept


class Preferences(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    # By side, the guns that the buy menu lacks. Listed that way round, a gun that is new to the game starts on sale.
    lacking: dict[str, list[str]] = {}
    roles: dict[str, str] = {}  # by player id

    def on_sale(self) -> dict[str, list[str]]:
        return {side: [item for item in ITEMS if item not in self.lacking.get(side, ())] for side in SIDES}

    def with_guns(self, side: str, guns: Mapping[str, bool]) -> Preferences:
        """`guns` says whether each is in the buy menu. The others stay as they are."""
        side, named = parse_side(side), {find_item(gun): on for gun, on in guns.items()}
        lacking = [item for item in ITEMS if not named.get(item, item not in self.lacking.get(side, ()))]
        return msgspec.structs.replace(self, lacking=self.lacking | {side: lacking})

    def with_role(self, player: str, role: str | None) -> Preferences:
        if role not in (*ROLES, None):
            raise PicksetError(f"There is no role {role[:40]!r}. Use {' or '.join(ROLES)}.")
        roles = [pair for pair in self.roles.items() if pair[0] != player] + ([(player, role)] if role else [])
        return msgspec.structs.replace(self, roles=dict(roles[-MAX_ROLES:]))


def preferences_file() -> Path:
    return settings_folder() / "preferences.json"


def read_preferences() -> Preferences:
    path = preferences_file()
    try:
        stored = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Preferences)
        known = Preferences()
        for side, guns in stored.lacking.items():
            known = known.with_guns(side, dict.fromkeys(guns, False))
    except FileNotFoundError:
        return Preferences()
    except (OSError, msgspec.DecodeError, UnicodeError, RecursionError, PicksetError) as error:
        raise PicksetError(f"Your loadout cannot be read from {path}. Delete that file, and set it again.") from error
    if stored.format != FORMAT or not set(stored.roles.values()) <= set(ROLES):
        raise PicksetError(f"{path} is from another version of pickset. Upgrade, or delete it and set your loadout.")
    return msgspec.structs.replace(stored, lacking=known.lacking)


def write_preferences(preferences: Preferences) -> None:
    write_whole(preferences_file(), msgspec.json.format(msgspec.json.encode(preferences)))
