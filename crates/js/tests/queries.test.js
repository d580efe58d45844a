import assert from "node:assert/strict";
import { test } from "node:test";

import * as planecast from "planecast";
import { Camera, Fan, Grid, NO_SHAPE, Scene } from "planecast";

import { ROOF, everyQuery, furnish, moved, scatter, torus } from "./shapes.js";

const same = (found, wanted) => assert.deepEqual([...found], wanted);
const near = (found, wanted, within = 1e-5) =>
  wanted.forEach((it, at) => assert.ok(Math.abs(found[at] - it) <= within, `${found} ≠ ${wanted}`));
const DOWN = [0, 0, -1];

async function crate(options) {
  const scene = await Scene.create();
  scene.addBox([2, 2, 2], options);
  return scene;
}

test("hits have every field, and misses their marks", async () => {
  const scene = await Scene.create();
  scene.addMesh(ROOF);
  const hits = await scene.nearest([1, 2, 9, 8, 8, 9], [0, 0, -2]);
  assert.deepEqual(hits, {
    length: 2,
    hit: Uint8Array.of(1, 0),
    t: Float32Array.of(3, Infinity),
    shape: Uint32Array.of(0, NO_SHAPE),
    primitive: Uint32Array.of(0, NO_SHAPE),
    uv: Float32Array.of(0.25, 0.5, 0, 0),
    front: Uint8Array.of(1, 0),
    point: Float64Array.of(1, 2, 3, NaN, NaN, NaN),
    normal: Float32Array.of(0, 0, 1, 0, 0, 0),
  });
  assert.throws(() => hits.spawn, /`include`/);
  const { spawn } = await scene.nearest([1, 2, 9], DOWN, { include: ["spawn"] });
  assert.ok(spawn[2] > 3 && spawn[2] < 3.001);
});

test("vectors may be flat, nested or objects", async () => {
  const scene = await crate();
  const forms = [
    [0, 0, 5, 0, 0, 7],
    Int16Array.of(0, 0, 5, 0, 0, 7),
    [[0, 0, 5], Float32Array.of(0, 0, 7)],
    [5, 7].map((z) => ({ x: 0, y: 0, z })),
  ];
  for (const origins of forms) same(await scene.ranges(origins, { x: 0, y: 0, z: -1 }), [4, 6]);
});

test("every query passes verification, and gives the same in one block as in many", async () => {
  const scene = furnish(await Scene.create());
  const [runs, blocks] = [[], []];
  const options = { verify: true, onRun: (it) => runs.push(it), onProgress: () => blocks.push(1) };
  const plain = everyQuery(planecast, scene, 3000, {});
  for (const [name, cast] of Object.entries(everyQuery(planecast, scene, 3000, options))) {
    assert.deepEqual(await cast(), await plain[name](), name);
    const [{ report, cpuRays, gpuRays }] = runs.splice(0);
    assert.ok(report.passed && report.rays >= 3000 && cpuRays >= 3000 && gpuRays === 0, name);
  }
  assert.ok(blocks.length > Object.keys(plain).length);
});

test("no rays give empty answers", async () => {
  const scene = await crate();
  assert.equal((await scene.nearest([], DOWN)).length, 0);
  same((await scene.all([], [])).offsets, [0]);
  same(await scene.exposure([0, 0, 5, 0, 0, 6], []), [0, 0]);
  same(await scene.exposure([], DOWN), []);
  same(await scene.blocked([], [0, 0, 0, 1, 1, 1], { everyPair: true }), []);
});

test("a ray through a vertex crosses a closed mesh an even number of times", async () => {
  const [scene, [positions, indices]] = [await Scene.create(), torus(60)];
  scene.addMesh(positions, indices);
  const counts = await scene.count(
    positions.map((it, at) => (at % 3 === 2 ? 9 : it)),
    DOWN,
  );
  assert.ok(counts.every((it) => it % 2 === 0) && counts.filter(Boolean).length > 3000);
});

test("lists say whose each hit is, and whether they were cut", async () => {
  const scene = await crate();
  const lists = await scene.all([9, 9, 9, 0, 0, 3, 0, 0, 0], DOWN);
  same(lists.t, [2, 4, 1]);
  same(lists.ray, [1, 1, 2]);
  same(lists.offsets, [0, 0, 2, 3]);
  same((await scene.all([0, 0, 3, 0, 0, 0], DOWN, { maxHits: 1 })).truncated, [1, 0]);
  same(await scene.count([0, 0, 3], DOWN, { perShape: true }), [1]);
});

test("lists with more hits than a block holds come whole", async () => {
  const scene = await Scene.create();
  for (let floor = 1; floor <= 100; floor++) scene.addPlane([0, 0, 1, floor]);
  const lists = await scene.all(new Float32Array(3 * 12_000), DOWN, { include: [] });
  assert.equal(lists.length, 1_200_000);
  assert.ok(lists.t.every((t, row) => t === 1 + (row % 100) && lists.ray[row] === ~~(row / 100)));
});

test("options narrow all rays, or each", async () => {
  const scene = await crate({ layers: 2 });
  scene.addPlane([0, 0, 1, 5]);
  const ranges = (options) => scene.ranges([0, 0, 3, 0, 0, 3], DOWN, options);
  same(await ranges({ tMin: 3 }), [4, 4]);
  same(await ranges({ tMin: [0, 3], tMax: [1, 9] }), [Infinity, 4]);
  same(await ranges({ mask: ~2 }), [8, 8]);
  same(await ranges({ mask: [2, ~2] }), [2, 8]);
  same(await ranges({ ignore: 0 }), [8, 8]);
  same(await ranges({ ignore: Uint32Array.of(NO_SHAPE, 0) }), [2, 8]);
  same(await ranges({ tMin: 3, cullBack: true }), [8, 8]);
  near(await ranges({ radius: [0.5, 1] }), [1.5, 1], 1e-4);
  same(await scene.ranges([0, 0, 1], [0, 0, 1], { touching: true }), [0]);
  same(await scene.blocked([0, 0, 3], [0, 0, 1, 0, 0, 0]), [0, 1]);
  same(
    await scene.blocked([0, 0, 3, 0, 0, 0], [0, 0, 2, 0, 0, 0.5], { everyPair: true }),
    [0, 1, 1, 0],
  );
});

test("points find what is near them", async () => {
  const scene = await crate();
  const found = await scene.closest([4, 5, 0.5, 0, 0, 9], { maxDistance: 6 });
  same(found.distance, [5, Infinity]);
  same(found.point.subarray(0, 3), [1, 1, 0.5]);
  same(await scene.distance([0, 0, 3, 0, 0, 3], { maxDistance: [1, 3] }), [Infinity, 2]);
  const grid = new Grid([-3, -1, -1], [3, 1, 1], [3, 1, 1]);
  same(await scene.distance(grid, { signed: true }), [1, -1, 1]);
  same(await scene.contains(grid), [0, 1, 0]);
  same((await scene.overlaps([0, 0, 3, 0, 0, 3], [1, 2.5])).offsets, [0, 0, 1]);
});

test("light is weighed by its direction and by what it passes", async () => {
  const scene = await crate({ transmittance: 0.5 });
  const options = { normals: [0, 0, 1], weights: [800, 100], cosine: true };
  same(await scene.exposure([0, 0, 0, 9, 0, 0], [0, 0, 7, ...DOWN], options), [400, 800]);
  same(await scene.exposure(new Grid([-3, -1, 0], [3, 1, 0], [3, 1, 1]), DOWN), [1, 0.5, 1]);
});

test("a fan copies its arrays, turns its directions, and is summed", async () => {
  const [scene, directions] = [await crate(), Float32Array.of(...DOWN, 0, 0, 1)];
  const fan = new Fan([0, 0, 2, 0, 0, 0], directions, { weights: [2, 0.5] });
  directions.fill(0);
  same(await scene.ranges(fan, { tMax: [9, 0.5] }), [1, Infinity, Infinity, Infinity]);
  same(await scene.ranges(fan.at([0, 0, 3], { rotations: [1, 0, 0, 0] })), [Infinity, 2]);
  assert.deepEqual(await scene.sum(fan), {
    hits: Uint32Array.of(1, 2),
    weight: Float32Array.of(2, 2.5),
  });
  for (let length = 1; length < 9; length++) {
    same(await scene.ranges(new Fan([0, 0, 1 + length], [0, 0, -length])), [1]);
  }
});

test("a camera's picture runs from the top left, and has depths", async () => {
  const scene = await crate({ transform: moved(-2, 1.5, 0) });
  for (const options of [{ fovDegrees: 40 }, { orthographicSize: 3 }, { near: 1, far: 99 }]) {
    const camera = Camera.lookAt([0, 0, 9], [0, 0, 0], 40, 20, options);
    const { hit, depth } = await scene.nearest(camera, { include: ["depth"] });
    assert.ok(hit.some(Boolean));
    assert.ok(hit.every((it, at) => !it || (at % 40 < 20 && at < 400)));
    near([Math.min(...depth)], [8]);
  }
  const camera = Camera.lookAt([0, 0, 9], [0, 0, 0], 40, 20, { orthographicSize: 2 });
  near((await scene.nearest(camera.points([10, 5]))).point, [-2, 1, 1]);
});

test("a plane gives Unity's enter", async () => {
  const directions = [0, -1, 0, 1, 0, 0, 0, 1, 0];
  same(await (await crate()).castPlane([0, 1, 0, 0], [0, 2, 0], directions), [2, 0, -2]);
});

test("one ray gets what a batch does, from near and from afar", async () => {
  const scene = furnish(await Scene.create());
  for (const size of [3.5, 1e5]) {
    const from = Float64Array.from(scatter(300, size));
    const along = Float64Array.from(scatter(300, 3, 2), (it, at) => it - from[at]);
    const options = { ignore: 2, cullBack: size > 9 };
    for (let at = 0; at < 900; at += 3) {
      const ray = [from.subarray(at, at + 3), along.subarray(at, at + 3), options];
      const [all, lists] = [scene.raycastAll(...ray), await scene.all(...ray)];
      for (const name of ["t", "shape", "primitive", "uv", "point", "normal"]) {
        same(
          lists[name],
          all.flatMap((it) => it[name]),
        );
      }
      same(
        lists.front,
        all.map((it) => +it.front),
      );
      assert.deepEqual(scene.raycast(...ray), all[0] ?? null);
    }
  }
});

test("map coordinates keep their millimetres, and float32 ones warn", async () => {
  const warnings = [];
  const scene = await Scene.create({ onWarning: (it) => warnings.push(it) });
  const site = [431_250.37, 5_412_780.81, 200];
  const roof = ROOF.map((it, at) => it + site[at % 3]);
  scene.addMesh(roof);
  const start = [site[0] + 0.001, site[1] + 0.001, 700_000];
  near(scene.raycast(start, DOWN).point, [start[0], start[1], 203]);
  same(await scene.any([...start, start[0] - 0.002, start[1], 300], DOWN), [1, 0]);
  assert.deepEqual(warnings, []);
  scene.addMesh(Float32Array.from(roof));
  await scene.any(Float32Array.from(start), DOWN);
  assert.equal(warnings.filter((it) => /float32/.test(it)).length, 2);
});

test("a grid's points are origins too", async () => {
  const [scene, grid] = [await crate(), new Grid([-1, 0, 2], [3, 0, 6], [2, 1, 2])];
  same(await scene.ranges(grid, DOWN, { verify: true }), [2, 4, Infinity, Infinity]);
  same(
    await scene.blocked(grid, [0, 0, -9, 0, 0, 9], { everyPair: true }),
    [1, 0, 1, 0, 0, 0, 0, 0],
  );
});

test("one `ignore` for a huge picture takes no room for each pixel", async () => {
  const [scene, control] = [await crate(), new AbortController()];
  const options = { ignore: 0, signal: control.signal, onProgress: () => control.abort() };
  const camera = (side) => Camera.lookAt([0, 0, 3], [0, 0, 0], side, side);
  await assert.rejects(scene.any(camera(16_000), options), /AbortError/);
  assert.ok(!(await scene.any(camera(400), { ignore: 0 })).includes(1));
});
