"""The hit detection of a game's server, on planecast-server. It needs only Python itself.

    planecast-server &
    python3 examples/game.py [http://localhost:7878] [level.glb]

Players run in circles over the level, join and leave. Each shoots at where it saw another, some
ticks ago, and the shot is cast in the version of the scene that it saw.
"""

import http.client
import json
import math
import random
import struct
import sys
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

Vector = tuple[float, float, float]

TICKS, PLAYERS, MOST_LAG = 300, 16, 8
BODY = {"type": "capsule", "radius": 0.4, "height": 1.8}
FLOOR = b"v -99 0 -99\nv -99 0 99\nv 99 0 99\nv 99 0 -99\nf 1 2 3 4\n"


class Hit(NamedTuple):
    shape: int
    t: float
    normal: Vector


class Scene:
    """One scene of a server, over a connection that stays open."""

    def __init__(self, server: str, name: str, level: bytes) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(server).netloc)
        self.path = f"/v1/scenes/{name}"
        self.version = 0
        self._call("PUT", "", level)

    def edit(self, **lists: list[Any]) -> list[int]:
        """Makes a new version from `add`, `shapes` and `remove`, and returns the new ids."""
        added: list[int] = json.loads(self._call("PATCH", "", json.dumps(lists).encode()))["added"]
        return added

    def shoot(self, version: int, shots: list[tuple[Vector, Vector, int]]) -> list[Hit | None]:
        """Each shot is a start, an end and the shape to ignore."""
        body = b"".join(struct.pack("<6fI", *start, *end, own) for start, end, own in shots)
        route = f"/nearest?version={version}&segments&per_ray=ignore&normals"
        answer = self._call("POST", route, body)
        hits = struct.iter_unpack("<fIIffiI", answer[: 28 * len(shots)])
        normals = struct.iter_unpack("<3f", answer[28 * len(shots) :])
        return [
            Hit(shape, t, normal) if flags & 1 else None
            for (t, shape, *_, flags), normal in zip(hits, normals, strict=True)
        ]

    def _call(self, method: str, rest: str, body: bytes) -> bytes:
        media = "application/json" if method == "PATCH" else "application/octet-stream"
        self.connection.request(method, self.path + rest, body, {"Content-Type": media})
        response = self.connection.getresponse()
        answer = response.read()
        if response.status >= 400:
            raise RuntimeError(json.loads(answer)["detail"])
        if method != "POST":
            self.version = int(response.headers["planecast-scene-version"])
        return answer


@dataclass
class Player:
    radius: float
    angle: float
    #: The ticks by which what it sees is old.
    lag: int

    def position(self, tick: int) -> Vector:
        angle = self.angle + 0.5 * tick / self.radius
        return self.radius * math.cos(angle), 0.9, self.radius * math.sin(angle)


def play(scene: Scene) -> None:
    dice = random.Random(1)
    players: dict[int, Player] = {}
    # For each of the last ticks: its version, and where everyone was.
    past: deque[tuple[int, dict[int, Vector]]] = deque(maxlen=MOST_LAG + 1)
    shots = landed = landed_late = 0
    for tick in range(TICKS):
        leaving = [dice.choice(list(players))] if len(players) == PLAYERS else []
        players = {id: it for id, it in players.items() if id not in leaving}
        new = Player(dice.uniform(5, 60), dice.uniform(0, math.tau), dice.randint(3, MOST_LAG))
        [new_id] = scene.edit(
            add=[BODY | {"position": new.position(tick)}],
            shapes=[{"id": id, "position": it.position(tick)} for id, it in players.items()],
            remove=leaving,
        )
        players[new_id] = new
        past.append((scene.version, {id: it.position(tick) for id, it in players.items()}))

        # Players who saw the same version share a request.
        for lag, (version, seen) in enumerate(reversed(past)):
            shooters = [id for id, it in players.items() if it.lag == lag and seen.keys() - {id}]
            targets = [dice.choice(sorted(seen.keys() - {id})) for id in shooters]
            aims = [
                (players[id].position(tick), seen[target], id)
                for id, target in zip(shooters, targets, strict=True)
            ]
            if aims:
                shots += len(aims)
                landed += count(scene.shoot(version, aims), targets)
                landed_late += count(scene.shoot(scene.version, aims), targets)
    print(f"{shots} shots: {landed} landed, and {landed_late} would have without lag compensation")


def count(hits: list[Hit | None], targets: list[int]) -> int:
    return sum(hit is not None and hit.shape == id for hit, id in zip(hits, targets, strict=True))


if __name__ == "__main__":
    server = sys.argv[1] if len(sys.argv) > 1 else "http://localhost:7878"
    level = Path(sys.argv[2]) if len(sys.argv) > 2 else None
    # The name's extension gives the level's format.
    name, data = (f"game{level.suffix}", level.read_bytes()) if level else ("game.obj", FLOOR)
    play(Scene(server, name, data))
