"""A server log, played through the feed as an observer would see it."""

from collections import Counter

from follower import Follower
from game_feed import Seat
from server_log import played_match

from pickset.buy.importers.bulk import read_matches, read_upload
from pickset.buy.records.plays import OTHER_SIDE, SLOT


def listed(cell):
    return [item for item in (cell or "").split(";") if item not in ("", "none")]


def hold(seat, items):
    seat.weapons = [item for item in items if item not in ("kevlar", "helmet", "defuser")]
    seat.armor, seat.helmet, seat.kit = 100 * ("kevlar" in items), "helmet" in items, "defuser" in items


def play(table, restart_in, first):
    """Check the advice from round `first` on, and return the last history and how many guns changed hands."""
    live, drops = Follower(observer=True), 0
    game = live.game
    seats = {player: Seat(at, "T") for at, player in enumerate(table["player"].unique(maintain_order=True))}
    for (number,), played in table.group_by("round", maintain_order=True):
        rows = {seats[row["player"]]: row for row in played.to_dicts()}
        game.freeze()
        game.seats = list(rows)
        if number == 13:
            game.losses = {"T": 1, "CT": 1}
        for seat, row in rows.items():
            hold(seat, listed(row["start_items"]))
            seat.side, seat.money = row["side"], row["spent"] if row["money"] is None else row["money"]
            game.score[seat.side] = row["team_score"]
        live.see(30)
        if number >= first:
            assert live.check_advice() == len(rows)
            assert all(team.reason.startswith("Pistol round") == (number in (1, 13)) for team in live.teams)

        # Everyone pays, and the guns that were bought for others lie on the floor until the next post.
        for seat, row in rows.items():
            carried = listed(row["carried"])
            unpaid = Counter(carried) - Counter(listed(row["start_items"]) + listed(row["bought"]))
            given = [item for item in unpaid if SLOT[item] == "primary"]
            hold(seat, [item for item in carried if item not in given])
            seat.money, drops = seat.money - row["spent"], drops + len(given)
        live.see()
        assert number < first or live.check_advice() == len(rows)
        for seat, row in rows.items():
            hold(seat, listed(row["carried"]))
        game.go()
        live.see()
        if number == restart_in:
            live = live.restarted()
            live.see()
            assert live.check_advice() == len(rows)

        for seat, row in rows.items():
            if row["died"]:
                seat.die()
        game.bomb = "planted" if row["bomb_planted"] else None
        assert live.see(40).status == "playing"
        game.end(row["side"] if row["won"] else OTHER_SIDE[row["side"]])
        live.see()
    game.freeze()
    names = {seat.name: player for player, seat in seats.items()}
    return {(row["round"], names[row["name"]]): row for row in live.history()}, drops


def check(table, restart_in, first=1):
    history, drops = play(table, restart_in, first)
    rows = table.filter(table["round"] > restart_in).to_dicts()
    seen = [history[row["round"], row["player"]] for row in rows]
    for column in ("side", "team_score", "enemy_score", "won", "died", "bomb_planted"):
        assert [row[column] for row in seen] == [row[column] for row in rows]
    for column, share in (("money", 0.8), ("spent", 0.8), ("bought", 0.7)):
        assert sum(ours[column] == row[column] for ours, row in zip(seen, rows, strict=True)) >= share * len(rows)
    assert all(ours["spent"] in (None, row["spent"]) for ours, row in zip(seen, rows, strict=True))
    assert drops and min(number for number, _ in history) == restart_in


def test_a_log_of_our_own():
    log = played_match(13)
    log.reset_cash(9000)
    log.freeze()
    log.buy(5, "ak47", "ak47")
    log.by(6, 'picked up "ak47"')
    for who in (5, 6):
        log.leave_zone(who, "weapon_glock", "weapon_ak47")
    log.go()
    log.win("T")
    check(read_upload(log.bytes()).table, restart_in=10, first=10)


def test_the_sample_log(shared_data):
    check(read_matches(shared_data / "samples/logs/cs2-2026.log").table, restart_in=6)
