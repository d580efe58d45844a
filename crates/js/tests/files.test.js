import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Scene } from "planecast";

import { inRoot } from "./browser.js";
import { ROOF, gltf } from "./shapes.js";

const BUFFER = Float32Array.from(ROOF);
const OBJ = "o left\nv 0 0 3\nv 4 0 3\nv 0 4 3\nf 1 2 3\no right\nv 9 9 9\nf 1 2 4\n";
const drop = (scene) => scene.raycast([1, 2, 9], [0, 0, -1])?.t;

test("a model comes from bytes, text, a Blob or a File", async () => {
  const bytes = Buffer.from(`xx${OBJ}`).subarray(2);
  for (const data of [OBJ, bytes, new Uint8Array(bytes).buffer, new Blob([OBJ])]) {
    assert.equal(drop(await Scene.load("Roof.OBJ", data)), 6);
  }
  const scene = await Scene.load(new File([OBJ], "roof.obj"), { splitObjects: true });
  assert.deepEqual(
    [...scene.ids()].map((id) => scene.name(id)),
    ["left", "right"],
  );
});

test("a model in map coordinates keeps them", async () => {
  const scene = await Scene.load("hut.obj", readFileSync(inRoot("examples/hut.obj")));
  const [, , height] = scene.raycast([431_251.37, 5_412_783, 300], [0, 0, -1]).point;
  assert.ok(Math.abs(height - 215.65) < 1e-4);
});

test("files find the files that they name", async () => {
  const scene = await Scene.load("a\\roof.gltf", gltf("./b/my%20roof.bin"), {
    files: new Map([["a/b/my roof.bin", BUFFER]]),
  });
  assert.deepEqual([drop(scene), scene.name(0)], [6, "Roof"]);
  const beside = { files: { "roof.bin": BUFFER } };
  assert.equal(drop(await Scene.load("models/roof.gltf", gltf("roof.bin"), beside)), 6);
  const level = JSON.stringify({ shapes: [{ type: "mesh", path: "../parts/roof.gltf" }] });
  const files = { "parts/roof.gltf": gltf("roof.bin"), "parts/roof.bin": BUFFER };
  assert.equal(drop(await Scene.load("levels/one.json", level, { files })), 6);
});

test("a raster is read with its .prj", async () => {
  const raster = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 1\n1 1\n";
  const degrees = 'GEOGCS["WGS 84",UNIT["degree",0.0174532925199433]]';
  assert.equal((await Scene.load("dem.asc", raster)).triangleCount, 2);
  await assert.rejects(Scene.load("dem.asc", raster, { files: { "dem.prj": degrees } }), /degrees/);
});

test("a file that cannot be read is named, and the next one loads", async () => {
  const refused = (message, ...file) =>
    assert.rejects(Scene.load(...file), { name: "RangeError", message });
  await refused(/roof\.gltf.*roof\.bin.*not among the files/, "roof.gltf", gltf("roof.bin"));
  await refused(/outside/, "a/roof.gltf", gltf("../roof.bin"), { files: { "roof.bin": BUFFER } });
  await refused(/truncated/, "a.gltf", gltf("b"), { files: { b: BUFFER.subarray(1) } });
  await refused(/my_part\.obj.*line 1/, "my_part.obj", "v 0 zero 0\n");
  await refused(/empty\.glb/, "empty.glb", "");
  assert.equal(drop(await Scene.load("roof.obj", OBJ)), 6);
});
