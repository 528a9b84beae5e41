"""Item lists, cash and sides, as players type them."""

import re
import unicodedata
from collections.abc import Iterable

from pickset.buy.catalogue import find_item, lookup, name_key
from pickset.errors import PicksetError


def parse_items(items: str | Iterable[str], *, held: bool = False) -> list[str]:
    """The game's names for a list of items, or for text that lists them ("AK, 2x flash, kit")."""
    names: list[str] = []
    for text in re.split("[,;\uff0c\u3001]", items) if isinstance(items, str) else items:
        if name_key(text) in ("", "none", "nothing") or (held and name_key(text) in ("knife", "c4", "bomb")):
            continue
        if not lookup(text) and len(words := text.split()) > 1 and all(map(lookup, words)):
            names += parse_items(words, held=held)
            continue
        several = None if lookup(text) else re.fullmatch(r"\s*([1-9])\s*x?\s+(.+)", text)
        name = find_item(several[2] if several else text, held=held)
        names += (["kevlar", "helmet"] if held and name == "assaultsuit" else [name]) * int(
            several[1] if several else 1
        )
    return names


def parse_money(text: str | int) -> int:
    """Dollars as a player types them: 4300, "$4,300", "4 300" or "4.3k"."""
    plain = unicodedata.normalize("NFKC", str(text)).strip().strip("$").strip().lower()
    if thousands := re.fullmatch(r"(\d{1,2}(?:[.,]\d{1,3})?)\s*k", plain):
        return round(float(thousands[1].replace(",", ".")) * 1000)
    if re.fullmatch(r"\d{1,5}|\d{1,2}[,.\s']\d{3}", plain):
        return int(re.sub(r"\D", "", plain))
    raise PicksetError(
        f"{str(text)[:40]!r} is not an amount of cash. Give whole dollars from 0 to 99999, such as 4300."
    )


def parse_side(text: str) -> str:
    side = {"t": "T", "terrorist": "T", "ct": "CT", "counterterrorist": "CT"}.get(name_key(text).removesuffix("s"))
    if side is None:
        raise PicksetError(f"There is no side {text[:40]!r}. Use T or CT.")
    return side
