"""A client of the server. It starts the given program, and fails if a promise is broken."""

import json
import os
import struct
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

FILES = Path(__file__).parent / "files"
FLAGS = """
    --listen 127.0.0.1:0 --backend cpu --scene stored=colliders.json --check full --batch-rays 4096
    --allow-origin https://example.org --max-body-bytes 1MiB --max-rays 1000 --max-summed-rays 1000
    --max-total-hits 1000 --max-stored-bytes 64MiB --max-queue-bytes 64MiB --max-connections 16
    --max-send-seconds 60
"""
BINARY = {"Content-Type": "application/octet-stream"}
UP = [0, 0, 0, 0, 0, 1]


def use(connection):
    def call(method, path, body=None, headers=None, status=200):
        headers = {"Authorization": "Bearer secret", **(headers or {})}
        if isinstance(body, dict):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        data = response.read()
        assert response.status == status, (path, response.status, data)
        is_json = "json" in response.headers.get("Content-Type", "")
        return (json.loads(data) if is_json else data), response.headers

    def cast(query, body, headers=None):
        return call("POST", f"/v1/scenes/stored/{query}", body, headers)[0]

    hits, headers = call("POST", "/v1/scenes/stored/nearest?normals&sort=draw", {"rays": [UP]})
    columns = [
        "ray",
        "hit",
        "t",
        "x",
        "y",
        "z",
        "shape",
        "primitive",
        "u",
        "v",
        "front",
        "nx",
        "ny",
        "nz",
    ]
    assert [hits[it][0] for it in columns] == [0, 1, 3, 0, 0, 3, 1, 0, 0, 0, 1, 0, 0, -1]
    facts = ["gpu-rays", "cpu-rays", "fallback", "checked-rays", "wrong-rays"]
    assert [headers[f"planecast-{it}"] for it in facts] == ["0", "1", "none", "1", "0"]
    assert cast("all?max_hits=2&per_shape&t_min=4&t_max=30&mask=0x3", {"rays": [UP]})["t"] == [
        5,
        20,
    ]
    assert cast("count?cull_back=true&per_ray=ignore", {"rays": [[*UP, -1], [*UP, 1]]})[
        "count"
    ] == [2, 1]
    assert cast("any", {"segments": [[0, 0, 0, 0, 0, 2], [0, 0, 0, 0, 0, 8]]})["hit"] == [0, 1]
    fan = {"origins": [[0, 0, 0]], "directions": [[0, 0, 1, 2.5], [0, 0, -1, 8]]}
    for sums in cast("any?sum", fan), cast("any", {**fan, "sum": True}):
        assert [sums[it] for it in ("origin", "hits", "weight")] == [[0], [1], [2.5]]
    camera = json.loads((FILES / "opengl.json").read_text())
    assert cast("nearest", {"camera": camera, "points": [[1, 1]]})["shape"] == [1]
    assert cast("any?pixels", {"camera": camera})["hit"] == [1, 0, 1, 0]

    ray = struct.pack("<6f", *UP)
    assert struct.unpack("<fIIffiI", cast("nearest", ray, BINARY)) == (3, 1, 0, 0, 0, 0, 3)
    assert (cast("any", ray, BINARY), cast("count", ray, BINARY)) == (b"\1", b"\3\0\0\0")
    lists, headers = call("POST", "/v1/scenes/stored/all?max_hits=2", ray, BINARY)
    assert (struct.unpack("<If24xf24x", lists), headers["planecast-truncated-rays"]) == (
        (2, 3, 5),
        "1",
    )
    assert call("POST", "/v1/plane?plane=0,0,1,-4&exact", ray, BINARY)[0] == struct.pack("<f", 4)
    assert call("POST", "/v1/plane?plane=0,0,1,-4&origin=0,0,1", {"rays": [UP]})[0]["z"] == [4]

    call("PUT", "/v1/meshes/roof.ply", (FILES / "roof.ply").read_bytes(), status=201)
    call("GET", "/v1/meshes/roof.ply")
    scene = {"shapes": [{"type": "mesh", "path": "roof.ply", "name": "roof"}]}
    _, first = call("PUT", "/v1/scenes/site?origin=auto", scene, status=201)
    moved, second = call("PATCH", "/v1/scenes/site", {"shapes": [{"id": 0, "position": [0, 0, 1]}]})
    assert moved["warnings"] == []
    assert first["planecast-scene-version"] != second["planecast-scene-version"]
    info, _ = call("GET", "/v1/scenes/site")
    assert [info[it] for it in ("shapes", "triangles", "origin", "names")] == [
        1,
        4,
        [431251, 5412781, 0],
        ["roof"],
    ]
    assert info["bounds"][1] == [431252.25, 5412782, 10]
    _, headers = call("POST", "/v1/scenes/site/any", ray, BINARY)
    assert [float(it) for it in headers["planecast-origin"].split(",")] == info["origin"]
    objects = (FILES / "objects.obj").read_bytes()
    assert (
        call("PUT", "/v1/scenes/objects.obj?split_objects", objects, status=201)[0]["shapes"] == 2
    )
    for path in "/v1/scenes/site", "/v1/meshes/roof.ply":
        call("DELETE", path, status=204)
        assert call("GET", path, status=404)[0]["detail"]

    info, _ = call("GET", "/v1/info")
    assert (info["backend"], info["adapter"], info["check"], info["sampled_rays"]) == (
        "cpu",
        None,
        "full",
        None,
    )
    assert info["limits"]["max_rays"] == 1000
    assert all(info[it] for it in ("version", "layouts"))
    assert "/v1/plane" in call("GET", "/openapi.json")[0]["paths"]
    metrics = (
        "requests_total request_seconds rays_total batch_requests batch_rays queue_depth "
        "queue_bytes stored_bytes connections fallbacks_total wrong_rays_total cancelled_total"
    )
    text = call("GET", "/metrics")[0].decode()
    assert all(f"# TYPE planecast_{name} " in text for name in metrics.split())
    for path in "/health/live", "/health/ready":
        call("GET", path, headers={"Authorization": ""})
    call("GET", "/v1/info", headers={"Authorization": "Bearer guess"}, status=401)
    call("GET", "/v1/info", headers={"Origin": "https://example.org"})
    call("GET", "/v1/info", headers={"Origin": "https://example.net"}, status=403)
    call("POST", "/v1/plane", {"rays": [UP]}, status=400)
    call("POST", "/v1/plane?plane=0,0,1,0", {"rays": [UP] * 1001}, status=413)


def main(program):
    environment = {**os.environ, "PLANECAST_TOKEN": "secret"}
    command = [program, *FLAGS.split()]
    with subprocess.Popen(
        command, cwd=FILES, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip().removeprefix("listening on http://")
            use(HTTPConnection(address, timeout=120))
        finally:
            server.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
