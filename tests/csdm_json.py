"""Write small exports as CS Demo Manager's analyser does, with three players a team."""

FIRST_ID = 76561198000000000
T, CT = 2, 3


def csdm(rounds=3):
    """Nobody buys. Red Foxes, players 0 to 2, are CT and win every round by killing all the Ts."""
    numbers = range(1, rounds + 1)
    cash = {CT: [800, 4500, 8200], T: [800, 2700, 5100]}
    return {
        "game": "CS2",
        "demoFilePath": "",
        "demoFileName": "final",
        "mapName": "de_nuke",
        "date": "2026-05-17T18:00:00Z",
        "maxRounds": 2 * rounds - 2 if rounds == 9 else 24,
        "teamA": {"name": "Red Foxes"},
        "teamB": {"name": "Team B"},
        "rounds": [{"number": n, "teamASide": CT, "winnerSide": CT, "teamAScore": n, "teamBScore": 0} for n in numbers],
        "playerEconomies": [
            {"roundNumber": n, "name": f"p{who}", "steamId": FIRST_ID + who, "playerSide": side}
            | {"startMoney": cash[side][min(n, 3) - 1], "moneySpent": 0, "equipmentValue": 200}
            for n in numbers
            for who, side in enumerate([CT] * 3 + [T] * 3)
        ],
        "kills": [
            {
                "roundNumber": n,
                "killerSteamId": FIRST_ID + who,
                "victimSteamId": FIRST_ID + 3 + who,
                "weaponName": "USP-S",
            }
            for n in numbers
            for who in range(3)
        ],
        "playersBuy": [],
        "bombsPlanted": None,
    }
