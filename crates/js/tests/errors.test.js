import assert from "node:assert/strict";
import { test } from "node:test";

import { Camera, Fan, Grid, Scene } from "planecast";

import { ROOF, moved, seeded } from "./shapes.js";

const [UP, DOWN] = [
  [1, 1, 9],
  [0, 0, -1],
];
const scene = await Scene.create();
scene.addMesh(ROOF);

const CASES = [
  [TypeError, "origins", () => scene.nearest("here", DOWN)],
  [TypeError, "origins[1]", () => scene.nearest([1, "1", 9], DOWN)],
  [TypeError, "origins[0]", () => scene.any(new BigInt64Array(3), DOWN)],
  [TypeError, "directions", () => scene.nearest(UP)],
  [RangeError, "origins", () => scene.nearest(new Float32Array(4), DOWN)],
  [RangeError, "directions", () => scene.count(new Float32Array(9), new Float32Array(6))],
  [TypeError, "far", () => scene.nearest(UP, DOWN, { far: 3 })],
  [TypeError, "radius", () => scene.count(UP, DOWN, { radius: 1 })],
  [TypeError, "options", () => scene.nearest(new Fan(UP, DOWN), DOWN)],
  [RangeError, "tMax", () => scene.any(UP, DOWN, { tMax: NaN })],
  [RangeError, "tMax", () => scene.any(UP, DOWN, { tMin: 3, tMax: 2 })],
  [RangeError, "tMax", () => scene.any(UP, DOWN, { tMax: [1, 2] })],
  [RangeError, "mask", () => scene.any(UP, DOWN, { mask: [0.5] })],
  [RangeError, "ignore", () => scene.any(UP, DOWN, { ignore: 5 })],
  [RangeError, "ignore", () => scene.any(UP, DOWN, { ignore: [5] })],
  [RangeError, "radius", () => scene.overlaps(UP, -1)],
  [RangeError, "maxHits", () => scene.all(UP, DOWN, { maxHits: 0 })],
  [RangeError, "include", () => scene.nearest(UP, DOWN, { include: ["depth"] })],
  [TypeError, "verify", () => scene.contains(UP, { verify: "yes" })],
  [TypeError, "signal", () => scene.contains(UP, { signal: new AbortController() })],
  [RangeError, "cosine", () => scene.exposure(UP, DOWN, { cosine: true })],
  [RangeError, "weights", () => scene.exposure(UP, DOWN, { weights: [1, 2] })],
  [RangeError, "weights", () => scene.exposure(UP, DOWN, { weights: NaN })],
  [RangeError, "normals", () => scene.any(new Fan(UP, DOWN, { normals: [0, 0, 0] }))],
  [RangeError, "rotations", () => scene.any(new Fan(UP, DOWN, { rotations: [0, 0, 0, 0] }))],
  [RangeError, "rays", () => scene.any(new Fan(new Float32Array(3e5), new Float32Array(3e5)))],
  [RangeError, "plane", () => scene.castPlane([0, 0, 0, 1], UP, DOWN)],
  [RangeError, "shape", () => scene.contains(new Grid(DOWN, UP, [4096, 4096, 4096]))],
  [RangeError, "up", () => Camera.lookAt([0, 5, 0], [0, 0, 0], 4, 4)],
  [RangeError, "width", () => Camera.lookAt(UP, DOWN, 4.5, 4)],
  [
    RangeError,
    "projection",
    () => scene.any(Camera.matrices(moved(0, 0, 0), Array(16).fill(0), 4, 4, "opengl")),
  ],
  [TypeError, "origin", () => scene.raycast(null, DOWN)],
  [RangeError, "direction", () => scene.raycast(UP, [0, 1])],
  [RangeError, "tMax", () => scene.raycast(UP, DOWN, { tMin: 3, tMax: 2 })],
  [RangeError, "radius", () => scene.raycastAll(UP, DOWN, { radius: 1 })],
  [RangeError, "indices", () => scene.addMesh(ROOF, [0, 1, 3])],
  [RangeError, "indices", () => scene.addMesh(ROOF, [0, 1, -1])],
  [RangeError, "indices", () => scene.addMesh(ROOF, Uint32Array.of(0, 1))],
  [RangeError, "positions", () => scene.addMesh(ROOF.with(2, NaN))],
  [RangeError, "positions", () => scene.addMesh(UP)],
  [RangeError, "positions", () => scene.addMesh(ROOF, new Uint32Array(3 * 12e6))],
  [RangeError, "positions", () => scene.setVertices(0, UP)],
  [RangeError, "transform", () => scene.setTransform(0, Array(16).fill(1))],
  [RangeError, "heights", () => scene.addHeightfield([1, 2, 3], 2)],
  [RangeError, "transmittance", () => scene.addSphere(1, { transmittance: 2 })],
  [RangeError, "radius", () => scene.addSphere(Infinity)],
  [RangeError, "id", () => scene.remove(9)],
  [TypeError, "id", () => scene.mesh("0")],
  [RangeError, "backend", () => Scene.create({ backend: "cuda" })],
  [TypeError, "data", () => Scene.load("a.obj")],
  [TypeError, "scene", () => new Scene()],
];

for (const [type, name, call] of CASES) {
  test(`${String(call).slice(6)} is a ${type.name} that names ${name}`, async () => {
    await assert.rejects(
      async () => call(),
      (error) => error.constructor === type && error.message.includes(`\`${name}\``),
    );
    assert.deepEqual([scene.size, ...(await scene.ranges(UP, DOWN))], [1, 6]);
  });
}

test("no method traps, whatever it is given", async () => {
  const numbers = [0, 1, -1, 2, 0.5, NaN, Infinity, 1e30, 1e300, 1e-320, 2 ** 32];
  const random = seeded(7);
  const any = (list) => list[Math.floor(random() * list.length)];
  const list = () => Array.from({ length: any([0, 2, 3, 3, 4, 9, 16]) }, () => any(numbers));
  const keys = [
    "tMin",
    "tMax",
    "radius",
    "mask",
    "ignore",
    "transform",
    "spacing",
    "normals",
    "weights",
  ];
  const makers = [
    () => any(numbers),
    () =>
      any([
        undefined,
        null,
        "",
        1n,
        {},
        [[]],
        true,
        ROOF,
        moved(1, 2, 3).with(any([0, 5, 12]), any(numbers)),
      ]),
    list,
    () => Float32Array.from(list()),
    () => ({ [any(keys)]: any(makers)() }),
    () => new Fan(list().slice(0, 0), UP).at([any(numbers), 0, 0]),
  ];
  const methods = [];
  for (let it = Scene.prototype; it !== Object.prototype; it = Object.getPrototypeOf(it)) {
    const own = Object.entries(Object.getOwnPropertyDescriptors(it)).filter(
      ([, { value }]) => value,
    );
    methods.push(...own.map(([name]) => name));
  }
  const internal = [
    "constructor",
    "dispose",
    "ask",
    "device",
    "shareDevices",
    "warn",
    "passOnWarnings",
  ];
  const victim = await Scene.create({ onWarning: () => {} });
  let accepted = 0;
  for (let round = 0; round < 20_000; round++) {
    const name = any(methods.filter((it) => !internal.includes(it)));
    const given = Array.from({ length: any([1, 2, 2, 3]) }, () => any(makers)());
    try {
      await victim[name](...given);
      accepted++;
    } catch (error) {
      const isOurs = [TypeError, RangeError].includes(error.constructor) && /`/.test(error.message);
      assert.ok(isOurs, `${name}: ${error.stack}`);
    }
  }
  assert.ok(accepted > 1000 && victim.size > 20);
});
