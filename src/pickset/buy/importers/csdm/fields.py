"""The fields of the export that bear on buying. An empty list may be null, and a bot's id is 0."""

from pickset.buy.importers.documents import Camel, InRound


class Round(Camel):
    """The scores are from after the round, and a side is 2 for T or 3 for CT."""

    number: int
    team_a_side: int
    winner_side: int
    team_a_score: int
    team_b_score: int
    end_reason: int = 0


class Economy(InRound):
    """`money_spent` and `equipment_value` are read seven seconds after freeze time."""

    name: str
    steam_id: int
    player_side: int
    start_money: int
    money_spent: int
    equipment_value: int


class Buy(InRound):
    """Not a purchase, but the first pick-up of an item in a buy zone, within 20 seconds of the round's start."""

    player_steam_id: int
    weapon_name: str
    has_refunded: bool = False


class Kill(InRound):
    weapon_name: str = ""
    killer_steam_id: int = 0
    killer_name: str = ""
    victim_steam_id: int = 0
    victim_name: str = ""
    assister_steam_id: int = 0
    assister_name: str = ""
    is_killer_controlling_bot: bool = False


class Plant(InRound):
    planter_steam_id: int = 0
    planter_name: str = ""


class Defusal(InRound):
    defuser_steam_id: int = 0
    defuser_name: str = ""


class Grenade(InRound):
    grenade_name: str
    thrower_steam_id: int = 0
    thrower_name: str = ""


class Team(Camel):
    name: str | None = None


class Export(Camel):
    game: str
    rounds: list[Round] | None
    player_economies: list[Economy] | None
    players_buy: list[Buy] | None
    kills: list[Kill] | None
    bombs_planted: list[Plant] | None = None
    bombs_defused: list[Defusal] | None = None
    grenade_projectiles_destroy: list[Grenade] | None = None
    team_a: Team | None = None
    team_b: Team | None = None
    map_name: str | None = None
    date: str = ""
    demo_file_name: str = ""
    max_rounds: int = 0
