"""`pickset buy advise`, `team`, `odds` and `items`: what to buy."""

import datetime
import gc
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pickset.cli.buy_options import CatalogueFile, ModelFolder, TableFile, overrides
from pickset.cli.common import AsJson, Force, group, print_json

if TYPE_CHECKING:
    from pickset.buy.advise.answers import Basket, Called
    from pickset.buy.question import Match, Player

app = group()

_PLAYER = "CASH[:ITEMS[:ROLE[:ID]]]"
Side = Annotated[str, typer.Option(metavar="T|CT", help="Your side.")]
Enemies = Annotated[list[str] | None, typer.Option("--enemy", metavar=_PLAYER, help="An opponent. Repeat it.")]
Allow = Annotated[str | None, typer.Option(metavar="ITEMS", help="The only items on sale, such as your loadout.")]
Round = Annotated[int | None, typer.Option("--round", help="The round number, from 1.")]
Score = Annotated[tuple[int, int] | None, typer.Option(metavar="OURS THEIRS", help="Rounds won so far.")]
Losses = Annotated[int | None, typer.Option(help="Your team's loss count, 0 to 4: the marks beside the loss bonus.")]
EnemyLosses = Annotated[int | None, typer.Option(help="The enemy's loss count.")]
Call = Annotated[str | None, typer.Option(metavar="save|half buy|force|full buy", help="Carry out your own call.")]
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

    parts = ([*text.split(":", 3), "", "", ""] for text in texts or ())
    return [Player(money, have, allow=allow, role=role or None, id=who or None) for money, have, role, who, *_ in parts]


def _match(date: datetime.datetime | None, catalogue: Path | None, **facts: Any) -> Match:
    from pickset.buy.question import Match

    return Match(date=date.date() if date else None, overrides=overrides(catalogue), **facts)


def _show(advice: Called, baskets: dict[str, Basket]) -> None:
    from pickset.buy.advise.reasons import percents
    from pickset.buy.catalogue import ITEMS

    def dollars(amount: int | None) -> str:
        return "-" if amount is None else f"${amount:,}"

    typer.echo(advice.reason + "\n")
    for heading, basket in baskets.items():
        items = ", ".join(ITEMS[item].title for item in basket.items) or "Nothing"
        typer.echo(f"{heading} {items}: ${basket.cost:,}, leaving ${basket.cash_left:,}")
        for line in filter(None, (*basket.reasons, basket.command)):
            typer.echo(f"   {line}")
    typer.echo(f"\n{'':10}{'Spend':>7}{'Round':>15}{'Match':>8}{'Cash if won':>13}{'if lost':>9}")
    for option, match in zip(advice.options, percents(*(option.match_win for option in advice.options)), strict=True):
        low, high = option.round_win_interval
        this_round = f"{option.round_win:.0%} ({100 * low:.0f}-{100 * high:.0f})"
        typer.echo(
            f"{option.call:10}{dollars(option.spent):>7}{this_round:>15}"
            f"{match:>8}{dollars(option.cash_after_win):>13}{dollars(option.cash_after_loss):>9}"
            + "  near tie"
            * option.near_tie
        )
    (low, high), calls = advice.enemy.cash_interval, advice.enemy.calls
    cash = dollars(advice.enemy.cash) + f" ({dollars(low)} to {dollars(high)})" * (low != high)
    likeliest = max(calls, key=calls.__getitem__)
    typer.echo(f"The enemy has about {cash} a player. Their likeliest call is a {likeliest} ({calls[likeliest]:.0%}).")


@app.command()
def advise(
    side: Side,
    money: Annotated[str, typer.Option(metavar="CASH", help="Your cash before buying.")],
    have: Annotated[str, typer.Option(metavar="ITEMS", help="What you held as the round began.")] = "",
    allow: Allow = None,
    bought: Annotated[str, typer.Option(metavar="ITEMS", help="What you have bought since.")] = "",
    damaged: Annotated[bool, typer.Option("--damaged", help="Your kevlar is worn.")] = False,
    armour: Annotated[int | None, typer.Option(metavar="POINTS", help="What is left of your kevlar.")] = None,
    role: Annotated[str | None, typer.Option(metavar="awp|rifle", help="Whether the team's AWP is yours.")] = None,
    mate: Annotated[list[str] | None, typer.Option(metavar=_PLAYER, help="A team-mate. Repeat it.")] = None,
    enemy: Enemies = None,
    player: Annotated[str | None, typer.Option(metavar="ID", help="Your id in the model's training matches.")] = None,
    number: Round = None,
    score: Score = None,
    losses: Losses = None,
    enemy_losses: EnemyLosses = None,
    call: Call = None,
    top: Annotated[int, typer.Option(help="The most baskets to list.")] = 3,
    game: Game = "cs2",
    date: Date = None,
    catalogue: CatalogueFile = None,
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Say whether to save, half buy, force or full buy, and what to buy.

    Example: pickset buy advise --side CT --money 4300 --have kevlar,flash --losses 2 --mate 5200:M4A1-S
    """
    _start_quickly()
    from pickset.buy.advise import advise
    from pickset.buy.question import Player

    match = _match(date, catalogue, round=number, score=score, losses=losses, enemy_losses=enemy_losses, game=game)
    asker = Player(money, have, bought=bought, allow=allow, damaged=damaged, id=player, role=role, armour=armour)
    mates, enemies = _players(mate, allow), _players(enemy)
    result = advise(side, asker, mates=mates, enemies=enemies, match=match, top=top, model=model, call=call)
    if as_json:
        return print_json(result)
    _show(result, {f"{place}.": basket for place, basket in enumerate(result.advice, 1)})


@app.command()
def team(
    side: Side,
    players: Annotated[list[str], typer.Argument(metavar=f"{_PLAYER}...", help="Up to five. A role is awp or rifle.")],
    allow: Allow = None,
    enemy: Enemies = None,
    number: Round = None,
    score: Score = None,
    losses: Losses = None,
    enemy_losses: EnemyLosses = None,
    call: Call = None,
    game: Game = "cs2",
    date: Date = None,
    catalogue: CatalogueFile = None,
    model: ModelFolder = None,
    as_json: AsJson = False,
) -> None:
    """Make one call for a team, and plan who buys what, and for whom.

    Example: pickset buy team --side T --score 4 6 --losses 2 9800:ak,vesthelm 2100 5200 4900::awp 3000
    """
    _start_quickly()
    from pickset.buy.team import advise_team

    match = _match(date, catalogue, round=number, score=score, losses=losses, enemy_losses=enemy_losses, game=game)
    members = _players(players, allow)
    result = advise_team(side, members, enemies=_players(enemy), match=match, explain=as_json, model=model, call=call)
    if as_json:
        return print_json(result)
    _show(result, {f"Player {place}.": basket for place, basket in enumerate(result.players, 1)})


@app.command()
def odds(
    table: TableFile,
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where the odds go.")],
    view: Annotated[str, typer.Option(metavar="all|own", help="Know the enemy's cash, or estimate it.")] = "all",
    catalogue: CatalogueFile = None,
    force: Force = False,
) -> None:
    """Give each team's odds and call in every round of a table, before anyone buys.

    Example: pickset buy odds rounds.csv --out odds.csv --view own
    """
    from pickset.buy.odds import write_odds

    rows = write_odds(table, out, force=force, view=view, overrides=overrides(catalogue))
    typer.echo(f"Wrote {rows:,} rows to {out}.")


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
