import assert from "node:assert/strict";
import { test } from "node:test";

import { box, glb } from "./models.js";
import { choose, measure, silhouette, text, until, visits } from "./site.js";

const visit = visits({ gpu: true });

/** Few rays hit it, so a software adapter is soon done. */
const POLE = { "pole.glb": glb({ Pole: box([0, 0, 0], [1, 200, 1]) }) };

/** Has every adapter claim to be software or not, and lists the devices that are opened. */
const posingAs = (isSoftware) => (page) =>
  page.addInitScript((value) => {
    const { GPUAdapter, GPUAdapterInfo } = globalThis;
    Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value });
    const [request, devices] = [GPUAdapter.prototype.requestDevice, (globalThis.devices = [])];
    GPUAdapter.prototype.requestDevice = async function (options) {
      return devices[devices.push(await request.call(this, options)) - 1];
    };
  }, isSoftware);

test("the GPU's answers get their own verdicts, and software is called software", async (t) => {
  const page = await visit(t, { prepare: posingAs(true) });
  await choose(page, POLE);
  await page.evaluate(() => {
    const read = globalThis.GPUBuffer.prototype.getMappedRange;
    globalThis.GPUBuffer.prototype.getMappedRange = function (...range) {
      const bytes = read.apply(this, range);
      const isPlane = document.getElementById("progress").textContent.startsWith("Plane");
      if (isPlane && this.label === "planecast readback") new Float32Array(bytes)[0] += 1;
      return bytes;
    };
  });
  const { adapter, workloads } = await measure(page);
  assert.deepEqual(
    workloads.map(({ gpu, cpu }) => [gpu.verdict.passed, cpu.verdict.passed]),
    [
      [false, true],
      [true, true],
      [true, true],
    ],
  );
  assert.match(await text(page, "figures"), /^Plane.*wrong answers.*Pixels/);
  assert.match(await text(page, "remarks"), /^Plane: the GPU got \d+ of 1,048,576 rays wrong\.$/);
  assert.ok(adapter.isSoftware);
  assert.equal(
    await text(page, "adapter"),
    `WebGPU runs on ${adapter.name}. That is software, so its speed is no GPU's.`,
  );
  assert.equal(await text(page, "gpu-heading"), "Software");
});

test("a device that is lost while it is measured leaves one sentence, and no figure", async (t) => {
  const page = await visit(t, { prepare: posingAs(true) });
  await choose(page, POLE);
  await page.evaluate(() => {
    const read = globalThis.GPUBuffer.prototype.getMappedRange;
    let answers = 0;
    globalThis.GPUBuffer.prototype.getMappedRange = function (...range) {
      const bytes = read.apply(this, range);
      // By then the plane's answers have been verified.
      answers += bytes.byteLength / 4;
      if (answers > 1.5 * 2 ** 20)
        setTimeout(() => globalThis.devices.forEach((it) => it.destroy()));
      return bytes;
    };
  });
  for (const { gpu, cpu } of (await measure(page)).workloads) {
    assert.deepEqual([Object.keys(gpu), cpu.verdict.passed], [["notMeasured"], true]);
  }
  assert.match(
    await text(page, "remarks"),
    /^The GPU was not measured, since the GPU failed [^.\n]*\.$/,
  );
  assert.equal(await text(page, "problem"), "");
});

test("a device that is lost under the picture leaves one sentence, and the picture", async (t) => {
  const page = await visit(t, { prepare: posingAs(false) });
  await until(page, "adapter", /^WebGPU runs on [^.]*\.$/);
  await page.evaluate(() => globalThis.devices.forEach((it) => it.destroy()));
  // It is enough work for the GPU to be tried.
  await page.check("#look [value=sunHours]");
  assert.ok((await silhouette(page)).area > 10_000);
  assert.match(
    await text(page, "fallback"),
    /^The CPU casts every ray, since the GPU failed [^.\n]*\.$/,
  );
  assert.equal(await text(page, "problem"), "");
});
