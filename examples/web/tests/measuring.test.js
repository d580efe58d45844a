import assert from "node:assert/strict";
import { test } from "node:test";

import { version } from "planecast";

import { CUBE, MAST, obj } from "./models.js";
import { choose, drawn, measure, middle, pick, text, until, visits } from "./site.js";

const visit = visits();

const hasResult = async (page) =>
  (await page.locator("#figures b").count()) > 0 || (await page.isEnabled("#save"));

/** In the page: turns the model during a step of a measurement, and each frame seems to take an hour. */
function turnSlowlyDuring(step) {
  const [now, Image] = [performance.now.bind(performance), ImageData];
  let [hours, turns] = [0, 0];
  performance.now = () => now() + 3.6e6 * hours;
  globalThis.ImageData = function (...size) {
    hours++;
    return new Image(...size);
  };
  setInterval(() => {
    if (!document.getElementById("progress").textContent.startsWith(step) || ++turns > 20) return;
    document
      .getElementById("picture")
      .dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft" }));
  }, 100);
}

test("a result says what was measured, whatever the view, and goes with its model", async (t) => {
  const page = await visit(t, { permissions: ["clipboard-read", "clipboard-write"] });
  await choose(page, { "mast.obj": obj(MAST) });
  const result = await measure(page);
  assert.deepEqual(
    [result.planecast, result.browser, result.adapter],
    [version, await page.evaluate(() => navigator.userAgent), null],
  );
  assert.deepEqual(result.model, { name: "mast.obj", triangles: 24, shapes: 2, up: "z" });
  assert.deepEqual(
    result.workloads.map((it) => it.description.split(",")[0]),
    ["castPlane", "nearest", "exposure"],
  );
  for (const { gpu, cpu } of result.workloads) {
    assert.deepEqual(gpu, { notMeasured: "WebGPU is not available here" });
    assert.ok(cpu.verdict.passed && cpu.verdict.rays > 0);
    assert.equal(cpu.verdict.isSample, cpu.verdict.rays < cpu.rays);
    assert.ok(Math.abs((cpu.raysPerSecond * cpu.milliseconds.median) / cpu.rays - 1000) < 2);
  }
  assert.match(await text(page, "figures"), /Sun study.*sample verified/);
  await page.click("#copy");
  await until(page, "progress", "Copied");
  assert.deepEqual(JSON.parse(await page.evaluate(() => navigator.clipboard.readText())), result);

  const other = await visit(t, { viewport: { width: 300, height: 500 }, deviceScaleFactor: 2 });
  await choose(other, { "mast.obj": obj(MAST) });
  for (const key of ["+", "ArrowLeft"]) await other.press("#picture", key);
  await other.evaluate(turnSlowlyDuring, "Pixels on the CPU");
  const disturbed = await measure(other);
  assert.ok(disturbed.workloads.every(({ cpu }) => cpu.milliseconds.most < 3.6e6));
  // The verdicts' counts and errors are a fingerprint of the rays.
  const work = ({ workloads }) => workloads.map(({ cpu }) => [cpu.rays, cpu.verdict]);
  assert.deepEqual(work(disturbed), work(result));

  await page.press("#picture", "ArrowLeft");
  await choose(page, { "bad.obj": "v 0 zero 0\n" });
  assert.ok(await hasResult(page));
  await page.check("#up [value=y]");
  await choose(other, { "cube.obj": obj(CUBE) });
  assert.deepEqual([await hasResult(page), await hasResult(other)], [false, false]);
});

test("during a measurement hovering works, and Cancel or another model stops it", async (t) => {
  // While the clock stands still, no measurement can end.
  const prepare = (page) =>
    page.addInitScript(() => {
      performance.now = () => 0;
      const { postMessage } = MessagePort.prototype;
      MessagePort.prototype.postMessage = function (message) {
        globalThis.yields++;
        postMessage.call(this, message);
      };
    });
  const page = await visit(t, { prepare });
  const isCasting = () =>
    page.evaluate(async () => {
      globalThis.yields = 0;
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      return globalThis.yields > 1;
    });
  const stops = [
    () => page.click("#measure:text-is('Cancel')"),
    () => choose(page, { "cube.obj": obj(CUBE) }),
  ];
  await choose(page, { "mast.obj": obj(MAST) });
  for (const stop of stops) {
    await page.click("#measure");
    await until(page, "progress", "Plane on the CPU");
    await page.mouse.move(...(await middle(page)));
    assert.equal((await pick(page)).name, "Mast");
    await page.evaluate(() => (globalThis.yields = 0));
    await page.waitForFunction(() => globalThis.yields > 1);
    await stop();
    await drawn(page);
    assert.deepEqual(
      [await text(page, "measure"), await isCasting(), await hasResult(page)],
      ["Measure", false, false],
    );
  }
});
