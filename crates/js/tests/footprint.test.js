import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Fan, Scene } from "planecast";

import { fullModule, leanModule } from "../dist/module.js";
import { scatter, torus } from "./shapes.js";

test("10,000 scenes that are made, used and disposed of take no more memory than 500", async () => {
  const [{ memory }, mesh, rays] = [await leanModule(), torus(8), scatter(16, 3)];
  const [sizes, kept] = [[], []];
  for (let round = 1; round <= 10_000; round++) {
    const scene = await Scene.create();
    scene.addMesh(...mesh);
    assert.throws(() => scene.addMesh(...mesh, { transmittance: 2 }));
    await scene.sum(new Fan(rays, rays), { verify: round % 10 === 0 });
    // Neither the hits nor the collector may have a part in it.
    kept.push(scene, (await scene.nearest(rays, [0, 0, 1])).length);
    scene.raycastAll([2, 0, 5], [0, 0, -1]);
    scene.dispose();
    if (round % 500 === 0) sizes.push(memory.buffer.byteLength);
  }
  assert.equal(sizes.at(-1), sizes[0]);
});

test("so do files that are read, or refused", async () => {
  const [{ memory }, sizes] = [await fullModule(), []];
  const text = `${"v 0 0 0\nv 1 0 0\nv 0 1 0\n".repeat(100)}f 1 2 3\n`;
  for (let round = 1; round <= 1000; round++) {
    (await Scene.load("a.obj", text)).dispose();
    await assert.rejects(Scene.load("a.obj", `${text}f 1 2 999\n`));
    if (round % 100 === 0) sizes.push(memory.buffer.byteLength);
  }
  assert.equal(sizes.at(-1), sizes[0]);
});

test("the modules name no folder of the machine that built them", () => {
  for (const build of ["picks", "lean", "full"]) {
    const text = readFileSync(new URL(`../wasm/${build}_bg.wasm`, import.meta.url), "latin1");
    assert.ok(text.includes(".rs") && !text.includes(`${process.env.HOME}/.cargo`));
  }
});

// src/errors.rs has the reason.
test("no export has a reference as its one result, which can abort Node 20", () => {
  for (const build of ["picks", "lean", "full"]) {
    const types = readFileSync(new URL(`../wasm/${build}_bg.wasm.d.ts`, import.meta.url), "utf8");
    assert.match(types, /=> number;/);
    assert.doesNotMatch(types, /=> any;/);
  }
});
