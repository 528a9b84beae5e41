"""A game, with a tracker and an advisor that follow it."""

import json

from game_feed import Game, illegal

from pickset.buy.catalogue import load_catalogue
from pickset.buy.live.advice import LiveAdvisor
from pickset.buy.live.feed import read_post
from pickset.buy.live.tracker import Tracker


class Follower:
    def __init__(self, observer=False):
        self.game, self.tracker, self.advisor = Game(observer), Tracker(), LiveAdvisor()

    def see(self, seconds=1, body=None):
        self.body = body or self.game.post(seconds)
        self.tracker.update(post := read_post(json.dumps(self.body)))
        self.shop = load_catalogue(post.provider.game, post.provider.date)
        return self.tracker.situation()

    def me(self):
        return self.see().buyers[0].shoppers[0]

    def history(self):
        return self.see().buyers[0].match.history

    def play(self, winner, *items):
        """From freeze time to the next."""
        for step in (lambda: None, lambda: self.game.me.buy(*items), self.game.go, lambda: self.game.end(winner)):
            step()
            self.see()
        self.game.freeze()

    def advice(self, side="CT", **wishes):
        """For one side, after one more post."""
        return next(team for team in self.advisor.advise(self.see(), **wishes) if team.side == side)

    def carry_out(self, rng):
        """Yield the advice, and have one player follow it, until nothing is left to buy."""
        seats = {seat.name: seat for seat in self.game.seats}
        while True:
            yield (teams := self.advisor.advise(self.see(0)))
            team, place = rng.choice(
                [(team, at) for team in teams for at, player in enumerate(team.players) if player.advice[0].items]
                + [(team, gift) for team in teams for gift in team.bought_gifts]
                or [(None, None)]
            )
            if team is None:
                return
            if place in team.bought_gifts:
                seats[team.players[place.receiver].name].get(place.item)
                continue
            seat, items = seats[team.players[place].name], team.players[place].advice[0].items
            if gifts := [gift.item for gift in team.gifts if gift.giver == place]:
                seat.money -= self.shop.price(gifts[0])
            else:
                seat.buy(*(items if self.game.observer else [rng.choice(items)]))

    def restarted(self):
        """A new server that sees the same game."""
        fresh = Follower()
        fresh.game = self.game
        return fresh

    def check_advice(self):
        """How many players are advised; all of them legally."""
        people = {p["name"]: p for p in self.body.get("allplayers", {}).values()}
        teams = self.teams = self.advisor.advise(self.tracker.situation())
        for team in teams:
            for at, player in enumerate(team.players):
                person = people.get(player.name) or self.body["player"]
                gifts = [gift.item for gift in team.gifts if gift.giver == at]
                assert player.advice and player.cash == person["state"]["money"]
                for basket in player.advice:
                    assert illegal(basket.items, person, self.shop, gifts) is None, (basket.items, person)
                    assert basket.cash_left == player.cash - basket.cost
        return sum(len(team.players) for team in teams)
