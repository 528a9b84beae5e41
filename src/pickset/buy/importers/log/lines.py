"""The lines of a server log that bear on buying. All others, chat and settings among them, are never looked at."""

import re
from collections.abc import Iterator
from typing import IO

from pickset.errors import PicksetError

MAX_LINE = 1 << 20

_STAMP = r"\n[^\d\n\"]{0,12}+(?P<clock>\d\d/\d\d/\d{4} - \d\d:\d\d:\d\d)(?:: |\.\d{1,6}(?: - |: ))"
# The group is atomic: a name ends at its first tag, so that chat which imitates a log line is not read as one.
_WHO = r'(?>[^\n]{0,128}?<-?\d{1,6}><[^<>\n]{0,32}+>(?:<[A-Za-z]{0,12}+>)?(?="))'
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
    r'(?P<receipt>purchased ")',
    r"left buyzone with \[(?P<leave_buy_zone>[\w() ]{0,1000}+)\]",
    rf"threw (?P<throw>{_WORD})",
    rf'{_PLACE}killed "(?P<victim>{_WHO})" {_PLACE}with "(?P<kill>{_WORD})"',
    rf"{_PLACE}(?P<die>committed suicide|was killed by the bomb)",
    rf'assisted killing "(?P<assist>{_WHO})"',
    r'triggered "(?P<bomb>Planted|Defused)_The_Bomb"',
    r"switched from team <\w{0,12}> to <(?P<switch>\w{0,12})>",
    r"(?P<leave>disconnected)",
)
_SERVER_LINES = (
    r"(?P<freeze>Starting Freeze period)",
    r'World triggered "(?P<line_up>Round_Start)"',
    rf'World triggered "(?P<restart>(?:Match_Start|Restart_Round|Warmup_End)[\w()]*+"(?: on "{_MAP}(?P<on>{_WORD})")?)',
    r'World triggered "(?P<warm_up>Warmup_Start)"',
    r'Team "(?P<winner>CT|TERRORIST)" triggered "SFUI_Notice_(?!\w*(?:Draw|Surrender|Commencing))\w++" '
    r'\(CT "(?P<ct>\d{1,4})"\) \(T "(?P<result>\d{1,4})"\)',
    rf'MatchStatus: Score: \d++:\d++ on map "{_MAP}(?P<map>{_WORD})" RoundsPlayed: (?P<status>-?\d{{1,4}})',
    rf'(?:Loading|Started) map "{_MAP}(?P<load>{_WORD})"',
    r"(?P<game_over>Game Over:)",
    r"(?P<round_table>JSON_BEGIN)",
)
_LINE = re.compile(rf'{_STAMP}(?:"(?P<who>{_WHO})" (?:{"|".join(_PLAYER_LINES)})|{"|".join(_SERVER_LINES)})', re.ASCII)
TAG = re.compile(r"(?P<name>.*)<-?\d+><(?P<account>[^<>]*)>(?:<(?P<team>[A-Za-z]*)>)?", re.DOTALL)


def looks_like_a_log(head: bytes) -> bool:
    return re.search(_STAMP, "\n" + head.decode("utf-8", "replace")) is not None


def lines(stream: IO[bytes]) -> Iterator[re.Match[str]]:
    """Yield each line that matters, a block at a time, so that a log of any length takes little memory."""
    while block := stream.read(MAX_LINE):
        rest = stream.readline(MAX_LINE)
        if len(rest) == MAX_LINE:
            raise PicksetError(f"It has a line of over {MAX_LINE:,} bytes, so it is damaged or is not a server log.")
        yield from _LINE.finditer("\n" + (block + rest).decode("utf-8", "replace"))
