"""The cfg file that makes the game post to pickset, and the token by which the server knows its posts."""

import contextlib
import hashlib
import hmac
import os
import re
import secrets
import sys
from pathlib import Path

import msgspec
import platformdirs

from pickset.errors import PicksetError
from pickset.runs.files import write_whole
from pickset.runs.numbers import whole
from pickset.runs.outputs import writing

PORT = 8730
ROUTE = "/feed"
FILE_NAME = "gamestate_integration_pickset.cfg"
FORMAT = 1
_IN_LIBRARY = "steamapps/common/Counter-Strike Global Offensive/game/csgo/cfg"
# The game sends the allplayers parts only to observers. Positions are not asked for.
_PARTS = (
    *("provider", "map", "map_round_wins", "round"),
    *("player_id", "player_state", "player_weapons", "player_match_stats"),
    *("allplayers_id", "allplayers_state", "allplayers_weapons", "allplayers_match_stats"),
)
_TEXT = """"pickset"
{{
    "uri" "{uri}"
    "timeout" "1.1"
    "buffer" "0.1"
    "throttle" "0.1"
    "heartbeat" "5.0"
    "auth"
    {{
        "token" "{token}"
    }}
    "data"
    {{
{parts}
    }}
}}
"""


class _Stored(msgspec.Struct):
    format: int
    token_sha256: str


def write_config(
    out: Path | str | None = None, *, host: str = "127.0.0.1", port: int = PORT, force: bool = False
) -> Path:
    """Write the cfg with a fresh token, which replaces any earlier one, and return its path.

    `out` is the game's cfg folder or a .cfg file. By default the folder is found through Steam's libraries.
    A cfg that holds anything but what this function writes is replaced only with `force`.
    """
    port = whole("The port", port, 1, 65535)
    if not re.fullmatch(r"[\w.:-]+", host, re.ASCII):
        raise PicksetError(f"{host!r} is not a host. Give a name or an IP address, such as 192.168.1.20.")
    path = find_cfg_folder() if out is None else Path(out)
    if path.suffix.lower() != ".cfg":
        path /= FILE_NAME
    elif not path.name.startswith("gamestate_integration_"):
        raise PicksetError(f"The game would not read {path.name}. Give its folder, or name it {FILE_NAME}.")
    token, parts = secrets.token_hex(16), "\n".join(f'        "{part}" "1"' for part in _PARTS)
    with writing(path, "buy live-config", force=force, loss=_own_settings) as scratch:
        scratch.write_bytes(_TEXT.format(uri=address(host, port) + ROUTE, token=token, parts=parts).encode())
    write_whole(token_file(), msgspec.json.encode(_Stored(FORMAT, _digest(token))))
    return path


def _own_settings(path: Path) -> str | None:
    """What a cfg has besides the address, the token and the parts that any version of pickset writes."""
    with path.open(encoding="utf-8", errors="replace") as file:
        text = file.read(10 * len(_TEXT))
    text = re.sub(rf'(?<="uri" ")http://\S+{ROUTE}(?=")|(?<="token" ")[0-9a-f]{{32}}(?=")', "", text)
    text = re.sub(rf'"({"|".join(_PARTS)})" "1"', "", text)
    blank = _TEXT.format(uri="", token="", parts="")
    return None if text.split() == blank.split() else "settings that pickset did not write"


def address(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def settings_folder() -> Path:
    return Path(os.environ.get("PICKSET_CONFIG") or platformdirs.user_config_dir("pickset"))


def token_file() -> Path:
    return settings_folder() / "feed.json"


def is_token(given: str, token: str | None = None) -> bool:
    """Whether `given` is `token`, or without one the token of the latest cfg, even one written since the start."""
    wanted = _digest(token) if token else stored_digest()
    return bool(given and wanted) and hmac.compare_digest(_digest(given).encode(), wanted.encode())


def stored_digest() -> str:
    """Empty until a cfg has been written. A file that cannot be used counts as none, and a new cfg replaces it."""
    try:
        stored = msgspec.json.decode(token_file().read_bytes(), type=_Stored)
    except OSError, msgspec.DecodeError, UnicodeError:
        return ""
    return stored.token_sha256 if stored.format == FORMAT else ""


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def find_cfg_folder() -> Path:
    for steam in _steam_folders():
        libraries = [steam]
        with contextlib.suppress(OSError):
            listed = (steam / "steamapps/libraryfolders.vdf").read_text(encoding="utf-8", errors="replace")
            libraries += [Path(path.replace("\\\\", "\\")) for path in re.findall(r'"path"\s+"([^"]+)"', listed)]
        for library in libraries:
            if (library / _IN_LIBRARY).is_dir():
                return library / _IN_LIBRARY
    raise PicksetError(f"CS2 is in none of Steam's libraries here. Give its cfg folder with --out: .../{_IN_LIBRARY}")


def _steam_folders() -> list[Path]:
    if sys.platform == "win32":
        import winreg

        try:
            with winreg.OpenKey(winreg.HKEY_CURRENT_USER, r"Software\Valve\Steam") as key:
                return [Path(winreg.QueryValueEx(key, "SteamPath")[0])]
        except OSError:
            return []
    places = ".steam/steam", ".local/share/Steam", ".var/app/com.valvesoftware.Steam/.local/share/Steam"
    return [Path.home() / place for place in places]
