"""The lines of a server log that bear on buying. All others, chat and settings among them, are never looked at."""

import contextlib
import datetime
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, pairwise
from typing import IO

from pickset.errors import PicksetError

MAX_LINE = 1 << 20
BLOCK = 1 << 16
WINDOW = 512
"""This many blocks are put in order together, which bounds the memory that a long log takes."""
JITTER = 60
"""Seconds by which a collector may misplace a line. A longer step back begins another stretch of the log."""
Line = re.Match[str]

_CLOCK = r"\d\d/\d\d/\d{4} - \d\d:\d\d:\d\d"
# Whatever Docker, syslog or UDP put first is skipped. Only a line's first stamp counts, so chat cannot forge another.
_STAMP = rf"\n(?>(?:L |[^\n]{{0,1000}}?)(?P<clock>{_CLOCK})(?:: |\.\d{{1,6}}(?: - |: )))"
# One match takes in all the lines that begin alike, up to the end of the stamp.
_SECOND = re.compile(rf"(\n[^\n]{{0,1000}}?({_CLOCK}))[^\n]*+(?:\1[^\n]*+)*+", re.ASCII)
_ESCAPED_CLOCK = _CLOCK.replace("/", r"\\?/")
_STRING = r'(?:[^"\\\n]|\\.|"")'
_QUOTED = re.compile(rf'\n(?:[^"\n]*+"(?:[^"\\\n]|\\.)*+")*?[^"\n]*+"({_STRING}{{0,200}}?{_ESCAPED_CLOCK}{_STRING}*+)"')
# The group is atomic: a name ends at its first tag, so that chat which imitates a log line is not read as one.
_WHO = r'(?>[^<\n]{0,128}+[^\n]{0,128}?<-?\d{1,6}><[^<>\n]{0,32}+>(?:<[A-Za-z]{0,12}+>)?(?="))'
_PLACE = r"(?:\[[-\d ]{0,40}+\] )?"
_WORD = r"[\w.-]{1,64}+"
_MAP = r"(?:[\w.-]{1,64}+/){0,4}"
_NUMBER = r"\d{1,9}+"

# Each kind of line is named by its last group, which is also the name of the method that handles it.
_PLAYER_LINES = (
    rf'picked up "(?P<pick_up>{_WORD})"',
    rf'dropped "(?P<drop>{_WORD})"',
    rf"(?P<money>money change (?P<old>{_NUMBER})(?P<change>[-+]{_NUMBER}) = \$(?P<new>{_NUMBER})(?: \(tracked\))?"
    rf"(?: \(purchase: (?P<item>{_WORD})\)| \((?P<sellback>acquire: sellback)\))?)",
    rf'purchased "(?P<receipt>{_WORD})"',
    r"left buyzone with \[(?P<leave_buy_zone>[\w() ]{0,1000}+)\]",
    rf"threw (?P<throw>{_WORD})",
    rf'{_PLACE}+(?:killed "(?P<victim>{_WHO})" {_PLACE}with "(?P<kill>{_WORD})"'
    r"|(?P<die>committed suicide|was killed by the bomb))",
    rf'assisted killing "(?P<assist>{_WHO})"',
    r'triggered "(?P<bomb>Planted|Defused)_The_Bomb"',
    r'triggered "(?P<begin_defusing>Begin_Bomb_Defuse)',
    r"switched from team <\w{0,12}> to <(?P<switch>\w{0,12})>",
    r"(?P<leave>disconnected)",
)
_SERVER_LINES = (
    r"(?P<freeze>Starting Freeze period)",
    r'World triggered "(?P<line_up>Round_Start)"',
    rf'World triggered "(?P<restart>(?:Match_Start|Restart_Round|Warmup_End)[\w()]*+"(?: on "{_MAP}(?P<on>{_WORD})")?)',
    r'World triggered "(?P<warm_up>Warmup_Start)"',
    r'Team "(?P<winner>CT|TERRORIST)" triggered "SFUI_Notice_(?!\w*(?:Draw|Surrender|Commencing))(?P<how>\w++)" '
    r'\(CT "(?P<ct>\d{1,4})"\) \(T "(?P<result>\d{1,4})"\)',
    rf'MatchStatus: Score: \d++:\d++ on map "{_MAP}(?P<map>{_WORD})" RoundsPlayed: (?P<status>-?\d{{1,4}})',
    rf'(?:Loading|Started) map "{_MAP}(?P<load>{_WORD})"',
    r"(?P<game_over>Game Over:)",
    r"(?P<round_table>JSON_BEGIN)",
    r'"player_\d++" : " *+(?P<account>\d{1,10}+), *+(?P<team>[23]), *+(?P<standing>\d{1,9}+)',
    r'(?:MatchStatus: )?Team playing "(?P<named>CT|TERRORIST)": (?P<team_name>[^\r\n]{0,100})',
    r'Team "(?P<counted>CT|TERRORIST)" scored "\d++" with "(?P<head_count>\d{1,3})" players',
)
_DAMAGE = rf'{_PLACE}attacked "(?P<hurt>{_WHO})"[^\n]{{0,160}}?\(armor "(?P<damage>\d{{1,3}})"\)'
_LINE, _LINE_OR_DAMAGE = (
    re.compile(rf'{_STAMP}(?:"(?P<who>{_WHO})" (?:{"|".join(kinds)})|{"|".join(_SERVER_LINES)})', re.ASCII)
    for kinds in (_PLAYER_LINES, (*_PLAYER_LINES, _DAMAGE))
)
TAG = re.compile(r"(?P<name>.*)<-?\d+><(?P<account>[^<>]*)>(?:<(?P<team>[A-Za-z]*)>)?", re.DOTALL)


def looks_like_a_log(head: str) -> bool:
    return re.search(_STAMP, _unwrapped(f"\n{head}")) is not None


def lines(stream: IO[bytes]) -> Iterator[Line]:
    """Yield each line that matters, in the order in which the server wrote them."""
    blocks = _blocks(stream)
    while window := list(islice(blocks, WINDOW)):
        # Damage is a third of a log, and matters only for the price of a helmet where no money line gives it.
        found = chain.from_iterable(
            (_LINE if " money change " in text else _LINE_OR_DAMAGE).finditer(text) for text in window
        )
        clocks = [clock for text in window for _, clock in _SECOND.findall(text)]
        yield from found if clocks == sorted(clocks) else _in_order(list(found), whole=len(window) < WINDOW)


def _blocks(stream: IO[bytes]) -> Iterator[str]:
    """Runs of whole lines. Chat can hold a carriage return, so one ends a line only in a log with no other ends."""
    end, rest = b"", b""
    while block := stream.read(BLOCK):
        end = end or (b"\n" if b"\n" in block or b"\0" in block else b"\r")
        text = rest + block.replace(end, b"\n")
        whole = max(text.rfind(b"\n"), text.rfind(b"\0")) + 1
        if len(rest := text[whole:]) > MAX_LINE:
            raise PicksetError(f"It has a line of over {MAX_LINE:,} bytes, so it is damaged or is not a server log.")
        yield _unwrapped((b"\n" + text[:whole]).decode("utf-8", "replace"))
    yield _unwrapped((b"\n" + rest).decode("utf-8", "replace"))


def _unwrapped(text: str) -> str:
    """Each line of the log after a line feed. Zero bytes end UDP packets, and fill a file that a crash cut short."""
    text = re.sub("\0+", "\n", text) if "\0" in text else text
    first = re.search(rf"\n[^\n]{{0,1000}}?{_ESCAPED_CLOCK}", text)
    if not (first and first[0].count('"') % 2):
        return text
    # A collector has put each line in a string of JSON, logfmt or CSV.
    return "".join(f"\n{_unquoted(quoted)}" for quoted in _QUOTED.findall(text))


def _unquoted(quoted: str) -> str:
    with contextlib.suppress(ValueError):
        return json.loads(f'"{quoted}"', strict=False).encode(errors="replace").decode()
    return quoted.replace('""', '"')


def _in_order(found: list[Line], *, whole: bool) -> list[Line]:
    """Lines of one second keep their order, and so do stretches that overlap in time, as joined files may."""
    times = [_seconds(line["clock"]) for line in found]
    steps = [later - earlier for earlier, later in pairwise(times)]
    if sum(step < 0 for step in steps) > 2 * sum(step > 0 for step in steps):
        if not whole:
            raise PicksetError(
                f"It is newest first and over {WINDOW * BLOCK >> 20} MB long. Export it oldest first, or in parts."
            )
        return _in_order(found[::-1], whole=whole)
    breaks = [at for at, step in enumerate(steps, 1) if step < -JITTER]
    if 20 * len(breaks) > len(found) > 20:  # in no order at all
        breaks = []
    stretches: list[list[int]] = []
    for start, stop in pairwise([0, *breaks, len(found)]):
        stretch = sorted(range(start, stop), key=times.__getitem__)
        if start and 0 <= steps[start - 1] + 3600 < 300:  # summer time ended
            stretches[-1] += stretch
        else:
            stretches.append(stretch)
    return [found[at] for stretch in sorted(stretches, key=lambda stretch: times[stretch[0]]) for at in stretch]


@lru_cache(maxsize=64)
def day_of(date: str) -> datetime.date | None:
    with contextlib.suppress(ValueError):
        return datetime.date(int(date[6:10]), int(date[:2]), int(date[3:5]))
    return None


def _seconds(clock: str) -> int:
    day = (day_of(clock[:10]) or datetime.date.min).toordinal()
    return ((day * 24 + int(clock[13:15])) * 60 + int(clock[16:18])) * 60 + int(clock[19:])
