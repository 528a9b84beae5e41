"""What each kind of line about a player does to the server. A function is named after its kind of line."""

from pickset.buy.importers.log.lines import Line
from pickset.buy.importers.log.players import Player
from pickset.buy.importers.log.server import SIDES, Server
from pickset.buy.records.plays import SLOT, Payment, item_name, with_item


def damage(server: Server, line: Line, _: Player) -> None:
    server.damage_logged = True
    if victim := server.player(line["hurt"]):
        victim.armour = int(line["damage"])


def money(server: Server, line: Line, player: Player) -> None:
    server.paid = True
    old, change, item = int(line["old"]), int(line["change"]), line["item"]
    expected, player.balance = player.balance, int(line["new"])
    payment = Payment((item,) if item else (), -change) if item or line["sellback"] else None
    if payment:
        player.pay(payment, pickups_logged=server.pickups_logged)
    turn = player.turn
    if not (turn and server.play) or turn.payments is None:
        return
    if not server.buying:
        turn.money = old if turn.money is None or not player.opened_wallet else turn.money
        player.opened_wallet = True
        return
    if turn.money is None:
        turn.money, player.opened_wallet = old, True
        player.shortfall = 0 if expected is None else expected - old
    elif expected is not None and turn.spent is not None and not turn.died:
        in_step = expected == old or (not payment and (expected < old or player.id.startswith("BOT")))
        turn.spent += 0 if in_step else expected - old
    if payment:
        turn.payments.append(payment)
        turn.spent = None if turn.spent is None else turn.spent - change
        turn.seen, player.shopping = [], True
        _note_loadout(server, player)
    elif server.frozen and not turn.payments:
        turn.money = player.balance


def _note_loadout(server: Server, player: Player) -> None:
    """Buying goes on after freeze time, so the loadout is read again with each late purchase."""
    if player.turn and server.buying and not (server.frozen or player.turn.died):
        player.turn.carried = player.items.copy()


def receipt(server: Server, line: Line, player: Player) -> None:
    player.tag = line["who"]
    if server.buying and player.turn:
        player.turn.receipts.append(line["receipt"])
        if not server.paid:
            player.buy(line["receipt"], pickups_logged=server.pickups_logged)
            player.turn.seen, player.shopping = [], True
        _note_loadout(server, player)


def pick_up(server: Server, line: Line, player: Player) -> None:
    server.pickups_logged = True
    if item := item_name(text := line["pick_up"]):
        player.pick_up(item)
    elif text == "knife" and player.turn and player.turn.died:
        server.revived = player, line["clock"]
    elif text == "knife" and not player.opened and server.play and line["clock"] == server.play.clock:
        player.items, player.spawning = [], True


def drop(server: Server, line: Line, player: Player) -> None:
    server.drops_logged = True
    if item := item_name(line["drop"]):
        if not player.opened:
            player.open()
        player.lose(item)
    elif server.revived and line["drop"] == "knife" and player.id.startswith("BOT"):  # as it does when taken over
        human, clock = server.revived
        if clock == line["clock"] and human.side == player.side:
            human.bot, server.revived = player, None


def throw(server: Server, line: Line, player: Player) -> None:
    if item := item_name(line["throw"]):
        if player.turn and player.shopping:
            player.turn.seen.append(item)
        if not server.drops_logged:  # CS:GO prints a drop at the throw, and this line when the grenade goes off.
            player.lose(item)


def leave_buy_zone(server: Server, line: Line, player: Player) -> None:
    player.leave_buy_zone(line["leave_buy_zone"], buying=server.buying)


def kill(server: Server, line: Line, player: Player) -> None:
    victim, gun = server.player(line["victim"]), item_name(line["kill"])
    if victim:
        die(server, line, victim)
    if player.turn and victim and victim is not player:
        earner = server.earner(player, in_person=line["kill"] not in ("inferno", "hegrenade"))
        if victim.side == player.side:
            earner.team_kills += 1
        else:
            player.turn.score(2, kills=1)
            earner.killed_with.append(line["kill"])
    if gun and SLOT[gun] in ("primary", "pistol") and not player.respawns:
        player.open()
        player.items = with_item(player.items, gun)


def die(server: Server, line: Line, player: Player) -> None:
    if bot := player.bot:
        player.bot = None
        die(server, line, bot)
    if server.frozen:
        player.open()
    player.respawns = True
    if player.turn:
        player.turn.outlived_round = not (server.buying or player.turn.died)
        player.turn.died = True


def assist(server: Server, line: Line, player: Player) -> None:
    victim = server.player(line["assist"])
    if player.turn and victim and victim.side != player.side:
        player.turn.score(1)


def bomb(server: Server, _: Line, player: Player) -> None:
    server.credit_bomb(player)


def begin_defusing(server: Server, _: Line, player: Player) -> None:
    server.defuser = player


def switch(server: Server, line: Line, player: Player) -> None:
    side = SIDES.get(line["switch"])
    if side != player.side:
        player.balance = None
        server.join(player, side)


def leave(server: Server, _: Line, player: Player) -> None:
    player.balance = None
    server.join(player, None)
