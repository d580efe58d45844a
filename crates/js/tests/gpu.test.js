import assert from "node:assert/strict";
import { test } from "node:test";

import { inRoot, openPage, serve } from "./browser.js";

/** A page with the package, the tests' shapes, and a list of the devices that it has opened. */
async function open(t, gpu = true) {
  const page = await openPage(t, { gpu, url: await serve(t, inRoot("crates/js")) });
  await page.evaluate(async () => {
    const [planecast, shapes] = [await import("/dist/index.js"), await import("/tests/shapes.js")];
    const [devices, warnings, runs] = [[], [], []];
    const request = globalThis.GPUAdapter.prototype.requestDevice;
    globalThis.GPUAdapter.prototype.requestDevice = async function (options) {
      return devices[devices.push(await request.call(this, options)) - 1];
    };
    const create = async (backend) =>
      shapes.furnish(
        await planecast.Scene.create({ backend, onWarning: (it) => warnings.push(it) }),
      );
    const state = ({ backend, fallback }) => ({ backend, fallback, warnings, runs });
    const verified = { verify: true, onRun: (it) => runs.push(it) };
    globalThis.kit = { planecast, shapes, devices, create, state, verified };
  });
  return page;
}

test("every query runs on WebGPU, and passes verification", async (t) => {
  const { names, adapter, runs, warnings } = await (
    await open(t)
  ).evaluate(async () => {
    const { planecast, shapes, create, state, verified } = globalThis.kit;
    const scene = await create("gpu");
    const queries = shapes.everyQuery(planecast, scene, 3000, verified);
    for (const cast of Object.values(queries)) await cast();
    scene.setTransform(0, shapes.moved(0, 1, 0));
    await Promise.all([queries.nearest(), queries.all(), queries.sum()]);
    return { names: Object.keys(queries), adapter: scene.adapter, ...state(scene) };
  });
  assert.deepEqual([warnings, runs.length], [[], names.length + 3]);
  assert.ok(adapter.name.length > 0);
  runs.forEach(({ report, gpuRays, cpuRays }, at) => {
    // The CPU finishes the few lists that outgrow their room.
    assert.ok(report.passed && gpuRays > 2990 && cpuRays < 10, `${names[at]}: ${cpuRays}`);
  });
});

test("lists that are too long for the device are finished by the CPU", async (t) => {
  const { length, runs } = await (
    await open(t)
  ).evaluate(async () => {
    const { create, state, verified } = globalThis.kit;
    const scene = await create("gpu");
    for (let floor = 1; floor <= 99; floor++) scene.addPlane([0, 0, 1, 4 + floor]);
    const { length } = await scene.all([9, 9, 0], [0, 0, -1, 0, 0, 1], verified);
    return { length, ...state(scene) };
  });
  assert.deepEqual([length, runs[0].gpuRays, runs[0].cpuRays], [100, 1, 1]);
});

for (const moment of ["between casts", "during a cast"]) {
  test(`a device that is lost ${moment} leaves the work to the CPU, which is said once`, async (t) => {
    const found = await (
      await open(t)
    ).evaluate(async (moment) => {
      const { shapes, devices, create, state, verified } = globalThis.kit;
      const scene = await create("gpu");
      const cast = (it) => it.any(shapes.scatter(900, 3), [0, 1, 1], verified);
      await cast(scene);
      const { submit } = devices[0].queue;
      devices[0].queue.submit = function (work) {
        submit.call(this, work);
        devices[0].destroy();
      };
      if (moment === "between casts") devices[0].destroy();
      await cast(scene);
      await cast(scene);
      await cast(await create("gpu"));
      return state(scene);
    }, moment);
    assert.deepEqual(
      found.runs.map((it) => it.gpuRays),
      [900, 0, 0, 900],
    );
    assert.ok(found.runs.every((it) => it.report.passed));
    assert.match(found.fallback, /^the GPU failed \(.{3,60}\)$/);
    assert.deepEqual(
      [found.backend, found.warnings],
      ["cpu", [`the CPU casts, since ${found.fallback}`]],
    );
  });
}

test("after a device is lost while idle, a new scene gets another, once there is one", async (t) => {
  const { gpuRays, fallback } = await (
    await open(t)
  ).evaluate(async () => {
    const { devices, create, state, verified } = globalThis.kit;
    const first = await create("gpu");
    devices[0].destroy();
    await devices[0].lost;
    navigator.gpu.requestAdapter = async () => null;
    const second = await create("gpu");
    delete navigator.gpu.requestAdapter;
    for (const scene of [first, second, await create("gpu")]) {
      await scene.any([0, 0, 9], [0, 0, -1], verified);
    }
    return { gpuRays: state(first).runs.map((it) => it.gpuRays), fallback: first.fallback };
  });
  assert.deepEqual([gpuRays, fallback], [[0, 0, 1], "the GPU failed (it was lost)"]);
});

test("a kernel that does not compile leaves the work to the CPU", async (t) => {
  const { backend, runs } = await (
    await open(t)
  ).evaluate(async () => {
    const { devices, create, state, verified } = globalThis.kit;
    const scene = await create("gpu");
    const compile = devices[0].createShaderModule.bind(devices[0]);
    devices[0].createShaderModule = () => compile({ code: "nonsense" });
    await scene.nearest([0, 0, 9], [0, 0, -1], verified);
    return state(scene);
  });
  assert.deepEqual([backend, runs[0].cpuRays, runs[0].report.passed], ["cpu", 1, true]);
});

test("verification catches a device that gives wrong answers", async (t) => {
  const { name, report } = await (
    await open(t)
  ).evaluate(async () => {
    const scene = await globalThis.kit.create("gpu");
    const read = globalThis.GPUBuffer.prototype.getMappedRange;
    globalThis.GPUBuffer.prototype.getMappedRange = function (...range) {
      const bytes = read.apply(this, range);
      if (this.label === "planecast readback") new Float32Array(bytes)[0] += 1;
      return bytes;
    };
    const cast = scene.ranges([0, 0, 9], [0, 0, -1], { verify: true });
    return cast.catch(({ name, report }) => ({ name, report }));
  });
  assert.deepEqual([name, report.passed, report.wrong], ["VerificationError", false, 1]);
});

test("a browser with no WebGPU casts on the CPU, and draws frames meanwhile", async (t) => {
  const found = await (
    await open(t, false)
  ).evaluate(async () => {
    const { shapes, create, state } = globalThis.kit;
    const [scene, seen, points] = [await create("gpu"), new Set(), shapes.scatter(2 ** 20 + 1, 3)];
    let done = 0;
    const frame = () => seen.add(done) && requestAnimationFrame(frame);
    frame();
    await scene.distance(points, { onProgress: (it) => (done = it) });
    return { frames: seen.size, ...state(scene) };
  });
  assert.deepEqual(found.warnings, ["the CPU casts, since WebGPU is not available here"]);
  assert.ok(found.frames > 3);
});

test("auto takes no software adapter, but one cast may ask for it", async (t) => {
  const { isSoftware, fallback, runs } = await (
    await open(t)
  ).evaluate(async () => {
    const { create, state, verified } = globalThis.kit;
    const scene = await create("auto");
    await scene.any([0, 0, 9], [0, 0, -1], verified);
    await scene.any([0, 0, 9], [0, 0, -1], { ...verified, backend: "gpu" });
    return { ...(await create("gpu")).adapter, ...state(scene) };
  });
  assert.equal(fallback, isSoftware ? "WebGPU offers only a software adapter" : null);
  assert.deepEqual(
    runs.map((it) => it.gpuRays),
    [0, 1],
  );
});

test("auto tries a hardware adapter once the work would pay for it", async (t) => {
  const { backend, runs } = await (
    await open(t)
  ).evaluate(async () => {
    const { shapes, create, state } = globalThis.kit;
    Object.defineProperty(globalThis.GPUAdapterInfo.prototype, "isFallbackAdapter", {
      value: false,
    });
    const [scene, points] = [await create("auto"), shapes.scatter(200_000, 3)];
    const { runs } = state(scene);
    while (runs.length < 100 && !runs.at(-1)?.gpuRays) {
      await scene.any(points.subarray(0, runs.length ? Infinity : 3), [0, 1, 1], {
        onRun: (it) => runs.push(it),
      });
    }
    return state(scene);
  });
  assert.deepEqual([backend, runs[0].gpuRays, runs.at(-1).gpuRays > 0], ["auto", 0, true]);
});

test("a module that cannot be fetched is named, and fetched again the next time", async (t) => {
  const page = await open(t, false);
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  const create = () => page.evaluate(async () => (await globalThis.kit.create("cpu")).size);
  await assert.rejects(create(), /could not load http.*lean_bg\.wasm.*503/);
  assert.equal(await create(), 7);
});
