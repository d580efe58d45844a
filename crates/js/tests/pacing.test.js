import assert from "node:assert/strict";
import { test } from "node:test";

import { Scene } from "planecast";

import { scatter, torus } from "./shapes.js";

const scene = await Scene.create();
scene.addMesh(...torus(100));

test("timers run during a long batch, whose progress is told", async () => {
  const [seen, done] = [new Set(), [0]];
  const timer = setInterval(() => seen.add(done.at(-1)), 1);
  await scene.count(scatter(2 ** 20 + 5, 3), [0, 1, 1], { onProgress: (it) => done.push(it) });
  clearInterval(timer);
  assert.equal(done.at(-1), 2 ** 20 + 5);
  assert.ok(done.length > 3 && seen.size > done.length / 2, `${seen.size} of ${done.length}`);
});

test("costly rays after light ones go in smaller blocks", async () => {
  const thicket = await Scene.create();
  thicket.addMesh(scatter(3 * 20_000, 1));
  const [light, costly, done] = [2 ** 21, 3000, []];
  const origins = new Float32Array(3 * (light + costly)).fill(9, 0, 3 * light);
  const counts = await thicket.count(origins, [0, 0, 1], { onProgress: (it) => done.push(it) });
  assert.ok(counts[light] > 500);
  assert.ok(counts.every((it, at) => it === (at < light ? 0 : counts[light])));
  assert.ok(done.filter((it) => it > light).length > 2, String(done));
});

test("a signal stops a cast, and the scene goes on working", async () => {
  const [control, done] = [new AbortController(), []];
  const onProgress = (it) => done.push(it) && control.abort(new Error("enough"));
  const options = { signal: control.signal, onProgress };
  await assert.rejects(scene.closest(scatter(2 ** 21, 3), options), /enough/);
  await assert.rejects(scene.any([0, 0, 0], [1, 0, 0], options), /enough/);
  assert.equal(done.length, 1);
  assert.deepEqual([...(await scene.count([0, 0, 0], [1, 0.1, 0.1]))], [2]);
});

test("casts may overlap", async () => {
  const points = scatter(60_000, 3);
  const [first, , second] = await Promise.all(
    ["distance", "contains", "distance"].map((it) => scene[it](points)),
  );
  assert.deepEqual(first, second);
});
