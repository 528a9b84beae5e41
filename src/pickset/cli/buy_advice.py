"""`pickset buy advise`, `team` and `items`: what to buy now."""

import datetime
import gc
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pickset.cli.buy_options import CatalogueFile, ModelFolder, overrides
from pickset.cli.common import AsJson, group, print_json

if TYPE_CHECKING:
    from pickset.buy.advise.player import Basket
    from pickset.buy.question import Match, Player

app = group()

_PLAYER = "CASH[:ITEMS]"
Side = Annotated[str, typer.Option(metavar="T|CT", help="Your side.")]
Enemies = Annotated[list[str] | None, typer.Option("--enemy", metavar=_PLAYER, help="An opponent. Repeat it.")]
Allow = Annotated[str | None, typer.Option(metavar="ITEMS", help="The only items on sale, such as your loadout.")]
Round = Annotated[int | None, typer.Option("--round", help="The round number, from 1.")]
Score = Annotated[tuple[int, int] | None, typer.Option(metavar="OURS THEIRS", help="Rounds won so far.")]
Losses = Annotated[int | None, typer.Option(help="Your team's loss count, 0 to 4: the marks beside the loss bonus.")]
Game = Annotated[str, typer.Option(metavar="cs2|csgo", help="Whose prices and rules apply.")]
Date = Annotated[datetime.datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Use the prices of this day.")]


def _start_quickly() -> None:
    """Freeze time is short, and the garbage collector would search PyTorch's modules on the way in and out."""
    gc.disable()
    try:
        importlib.import_module("pickset.buy.advise")
        gc.freeze()
    finally:
        gc.enable()


def _players(texts: list[str] | None, allow: str | None = None) -> list[Player]:
    from pickset.buy.question import Player

    return [Player(money, have, allow=allow) for money, _, have in (text.partition(":") for text in texts or ())]


def _match(number: Round, score: Score, losses: Losses, game: str, date: Date, catalogue: Path | None) -> Match:
    from pickset.buy.question import Match

    return Match(number, score, losses, None, game, date.date() if date else None, overrides(catalogue))


def _show(heading: str, basket: Basket) -> None:
    from pickset.buy.catalogue import ITEMS

    items = ", ".join(ITEMS[item].title for item in basket.items) or "Nothing"
    typer.echo(f"{heading} {items}: ${basket.cost:,}, leaving ${basket.cash_left:,} ({basket.probability:.0%})")
    for line in filter(None, (*basket.reasons, basket.command)):
        typer.echo(f"   {line}")


@app.command()
def advise(
    side: Side,
    money: Annotated[str, typer.Option(metavar="CASH", help="Your cash before buying.")],
    have: Annotated[str, typer.Option(metavar="ITEMS", help="What you held as the round began.")] = "",
    allow: Allow = None,
    bought: Annotated[str, typer.Option(metavar="ITEMS", help="What you have bought since.")] = "",
    damaged: Annotated[bool, typer.Option("--damaged", help="Your kevlar is worn.")] = False,
    mate: Annotated[list[str] | None, typer.Option(metavar=_PLAYER, help="A team-mate. Repeat it.")] = None,
    enemy: Enemies = None,
    player: Annotated[str | None, typer.Option(metavar="ID", help="Your id in the model's training matches.")] = None,
    number: Round = None,
    score: Score = None,
    losses: Losses = None,
    top: Annotated[int, typer.Option(help="How many baskets to list.")] = 3,
    game: Game = "cs2",
    date: Date = None,
    catalogue: CatalogueFile = None,
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """List the baskets that players most often buy in your situation.

    Example: pickset buy advise --side CT --money 4300 --have kevlar,flash --losses 2 --mate 5200:M4A1-S
    """
    _start_quickly()
    from pickset.buy.advise import advise
    from pickset.buy.question import Player

    match, asker = (
        _match(number, score, losses, game, date, catalogue),
        Player(money, have, bought, allow, damaged, player),
    )
    result = advise(side, asker, mates=_players(mate), enemies=_players(enemy), match=match, top=top, model=model)
    if as_json:
        return print_json(result)
    for place, basket in enumerate(result.advice, 1):
        _show(f"{place}.", basket)


@app.command()
def team(
    side: Side,
    players: Annotated[list[str], typer.Argument(metavar=f"{_PLAYER}...", help="Up to five players.")],
    allow: Allow = None,
    enemy: Enemies = None,
    number: Round = None,
    score: Score = None,
    losses: Losses = None,
    game: Game = "cs2",
    date: Date = None,
    catalogue: CatalogueFile = None,
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Plan a whole team's buy, including who buys a gun for whom.

    Example: pickset buy team --side T 9800:ak,vesthelm 2100 5200 4900 6000:awp,kevlar
    """
    _start_quickly()
    from pickset.buy.catalogue import ITEMS
    from pickset.buy.team import advise_team

    match = _match(number, score, losses, game, date, catalogue)
    result = advise_team(side, _players(players, allow), enemies=_players(enemy), match=match, model=model)
    if as_json:
        return print_json(result)
    for place, basket in enumerate(result.players, 1):
        _show(f"Player {place}.", basket)
    for gift in result.gifts:
        typer.echo(f"Player {gift.giver + 1} drops the {ITEMS[gift.item].title} for player {gift.receiver + 1}.")


@app.command()
def items(game: Game = "cs2", date: Date = None, catalogue: CatalogueFile = None, as_json: AsJson = False) -> None:
    """List the items with their names and prices.

    Example: pickset buy items --game csgo --date 2019-06-01
    """
    from pickset.buy.catalogue import ITEMS, load_catalogue

    shop = load_catalogue(game, date.date() if date else None, overrides(catalogue))
    if as_json:
        return print_json({name: shop.price(name) for name in ITEMS})
    for name, item in ITEMS.items():
        typer.echo(
            f"{name:14} {item.title:16} {shop.price(name):>5} {item.side or '':2}  {', '.join(item.aliases)}".rstrip()
        )
