// Runs the tests in src/ in Chromium. `scripts/web check` builds them first.

import assert from "node:assert/strict";
import { test } from "node:test";

import { inRoot, openPage, serve } from "../tests/browser.js";

for (const build of ["wgpu-31", "wgpu-30"]) {
  for (const gpu of [false, true]) {
    test(`${build}, ${gpu ? "with" : "without"} WebGPU`, { timeout: 600_000 }, async (t) => {
      const page = await openPage(t, { gpu, url: await serve(t, inRoot("target/web/checks")) });
      const names = await page.evaluate(async (build) => {
        // A panic in an async test would leave its promise unsettled.
        globalThis.panic = new Promise((_, reject) => (globalThis.reportPanic = reject));
        globalThis.checks = await import(`/${build}.js`);
        await globalThis.checks.default({ module_or_path: `/${build}_bg.wasm` });
        return Object.keys(globalThis.checks);
      }, build);
      const own = names.filter((it) => !["default", "initSync", "start"].includes(it));
      const fitting = own.filter((it) => it.startsWith("gpu_") === gpu);
      assert.ok(fitting.length > 0);
      const run = (name) => Promise.race([globalThis.panic, globalThis.checks[name]()]);
      for (const name of fitting) await t.test(name, () => page.evaluate(run, name));
    });
  }
}
