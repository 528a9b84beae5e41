"""Build small matches in the paper's JSON, in its early form or its final one."""


def state(account, spent, weapons, armor=0):
    return {"account": account, "cash_spent_this_round": spent, "weapons": weapons, "armor": armor, "has_helmet": False}


def player(name, side, number, final):
    """A T buys a Galil and a CT a FAMAS, at their prices for most of 2019, with kevlar and two flashbangs."""
    pistol, gun, price = ("Glock-18", "Galil AR", 2000) if side == 2 else ("USP-S", "FAMAS", 2250)
    spent, began = price + 1050, 100.0 * number
    bought = [([pistol], 0, 0), (["AWP"], 4750, -50), ([gun, "vest"], price + 650, 2), *[(["Flashbang"], 200, 3)] * 2]
    found = {
        "player_name": name,
        "team_number": float(side),
        "round_start": state(5000.0, 0.0, f"Karambit,{pistol}"),
        "round_freeze_end": state(5000 - spent, spent, f"Karambit,{pistol},{gun},Flashbang", 100),
        "round_end": state(6000, spent, None),
    }
    if final:
        found["round_start"]["player_score"] = str(2 * number)
        events = ({"equip_names": items, "price": paid, "timestamp": began + at} for items, paid, at in bought)
        return found | {"pickup": dict(enumerate(events))}
    pickups = [{"equip_name": item, "timestamp": began + at} for items, _, at in bought for item in items]
    return found | {"pickup": pickups, "player_score": 2 * number}


def match(rounds=18, final=False):
    def team(name, side, number):
        return {
            "team_name": name,
            "players": {f"{name}{i}": player(f"{name}{i}", side, number, final) for i in range(5)},
        }

    return {
        str(number): {
            "round_start_time": 100.0 * number,
            "winner": "x",
            "TvsCT": f"{number - 1}vs0" if number < 16 else f"0vs{number - 1}",
            "teams": {"x": team("x", 2 + (number > 15), number), "y": team("y", 3 - (number > 15), number)},
        }
        for number in range(1, rounds + 1)
    }
