import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Scene, version } from "planecast";

import { inRoot } from "./browser.js";
import { ROOF, moved } from "./shapes.js";

const drop = (scene, options) => scene.raycast([1, 1, 9], [0, 0, -1], options);

test("shapes are added, moved, deformed, hidden and removed", async () => {
  const scene = await Scene.create();
  const roof = scene.addMesh(ROOF, Uint16Array.of(0, 1, 2), { name: "roof", layers: 2 });
  const upper = scene.addInstance(roof, { elements: moved(0, 0, 2) });
  assert.deepEqual(
    [drop(scene, { mask: 2 }).shape, scene.size, scene.triangleCount],
    [upper, 2, 2],
  );
  assert.deepEqual([scene.name(roof), scene.name(upper)], ["roof", null]);
  assert.deepEqual(scene.bounds, { min: [0, 0, 3], max: [4, 4, 5] });

  scene.setTransforms([roof, upper], [moved(0, 0, 4), moved(0, 0, 1)]);
  assert.deepEqual([drop(scene).t, [...scene.getTransform(roof)]], [2, moved(0, 0, 4)]);
  scene.setVertices(
    roof,
    ROOF.map((it, at) => (at % 3 === 2 ? 4 : it)),
  );
  assert.deepEqual(
    scene.raycastAll([1, 1, 9], [0, 0, -1]).map((it) => it.t),
    [1, 5],
  );
  scene.setLayers(roof, 0);
  assert.equal(drop(scene).shape, upper);
  scene.setTransmittance(upper, 0.25);
  assert.deepEqual([...(await scene.exposure([1, 1, 0], [0, 0, 1]))], [0.25]);
  scene.remove(upper);
  assert.deepEqual([drop(scene), scene.has(upper), [...scene.ids()]], [null, false, [roof]]);
});

test("a refused move makes none", async () => {
  const scene = await Scene.create();
  scene.addMesh(ROOF);
  assert.throws(() => scene.setTransforms([0, 7], [moved(0, 0, 1), moved(0, 0, 1)]), RangeError);
  assert.equal(drop(scene).t, 6);
});

test("a triangle reads back as its mesh has it, even mirrored or in a heightfield", async () => {
  const scene = await Scene.create();
  const transform = moved(500_000, 0, 0).with(0, -1);
  const ids = [scene.addMesh(ROOF, null, { transform }), scene.addHeightfield([0, 1, 2, 3], 2)];
  for (const id of ids) {
    const { positions, indices } = scene.mesh(id);
    const corners = [...indices.subarray(-3)].flatMap((it) => [
      ...positions.slice(3 * it, 3 * it + 3),
    ]);
    assert.deepEqual([...scene.triangle(id, indices.length / 3 - 1)], corners);
    assert.equal(scene.triangle(id, indices.length / 3), null);
  }
  assert.equal(scene.triangle(scene.addSphere(1), 0), null);
});

test("a cast and a clone keep the scene and the rays as they were", async () => {
  const scene = await Scene.create();
  scene.addMesh(ROOF);
  const origins = Float32Array.from({ length: 300_000 }, (_, at) => (at % 3 === 2 ? 9 : 1));
  const [cast, clone] = [scene.ranges(origins, [0, 0, -1]), scene.clone()];
  origins.fill(0);
  scene.setTransform(0, moved(0, 0, 1));
  scene.dispose();
  assert.ok((await cast).every((it) => it === 6));
  assert.equal(drop(clone).t, 6);
  assert.throws(() => drop(scene), /disposed/);
  scene.dispose();
});

test("with no WebGPU the CPU casts, and the scene says why", async () => {
  for (const [backend, warned] of [
    ["auto", 0],
    ["gpu", 1],
  ]) {
    const warnings = [];
    const scene = await Scene.create({ backend, onWarning: (it) => warnings.push(it) });
    scene.addMesh(ROOF);
    assert.deepEqual([...(await scene.any([1, 1, 9], [0, 0, -1]))], [1]);
    assert.deepEqual([scene.backend, scene.adapter, warnings.length], ["cpu", null, warned]);
    assert.equal(scene.fallback, "WebGPU is not available here");
  }
  assert.equal((await Scene.create({ backend: "cpu" })).fallback, null);
});

test("the version is that of the package and of the crate", () => {
  assert.equal(JSON.parse(readFileSync(inRoot("crates/js/package.json"))).version, version);
  assert.equal(readFileSync(inRoot("Cargo.toml"), "utf8").match(/^version = "(.*)"/m)[1], version);
});
