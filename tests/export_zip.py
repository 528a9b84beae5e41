"""Write small cs2-demo-format exports, with two players a team."""

import io
import json
import zipfile

NAMES = ["ann", "=1+1", "cy", "di"]


def export(version=3, rounds=13, first_id=76561198000000000):
    """The members by name. In every round all buy kevlar and then die, and team A wins."""
    ids = [str(first_id + who) for who in range(4)]

    def by(role, who):
        if version == 3:
            return {f"{role or 'player'}Index": who}
        return {f"{role}SteamId64" if role else "steamId64": ids[who]}

    def economy(number, who):
        pistol = "Glock-18" if (who < 2) == (number <= 12) else "USP-S"
        row = {"roundNumber": number, "startMoney": 800, "moneySpent": 650, "equipmentValue": 850, "hasArmor": True}
        row |= {"hasHelmet": False, "hasDefuseKit": False, "primaryWeapon": None, "secondaryWeapon": pistol}
        return row | {"grenadeCount": 0} | ({"grenades": []} if version == 3 else {}) | by("", who)

    numbers = range(1, rounds + 1)
    scores = [{"teamAScoreBefore": number - 1, "teamBScoreBefore": 0, "winnerTeamKey": "teamA"} for number in numbers]
    track = {"hp": [100, 0], "weapon": [0, -1]} | ({"money": [150, 0]} if version == 3 else {})
    return {
        "manifest.json": {"schemaVersion": f"cs2-demo-format/{version}.0", "mapName": "de_nuke"},
        "players.json": [{"steamId64": ids[i], "name": NAMES[i], "teamKey": f"team{'AABB'[i]}"} for i in range(4)],
        "rounds.json": [{"roundNumber": n, "teamASide": "t" if n <= 12 else "ct"} | scores[n - 1] for n in numbers],
        "player-economies.json": [economy(number, who) for number in numbers for who in range(4)],
        "kills.json": [{"roundNumber": 1} | by("killer", 0) | by("victim", 2) | by("assister", 1)],
        "bombs.json": [{"roundNumber": 1, "type": "planted"} | by("actor", 1)],
        "grenades.json": [],
        "replay.json": {
            "weaponDict": ["knife", "ak47", "smokegrenade"],
            "rounds": [{"roundNumber": n, "players": [track | by("", who) for who in range(4)]} for n in numbers],
        },
    }


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member if isinstance(member, bytes) else json.dumps(member))
    return content.getvalue()
