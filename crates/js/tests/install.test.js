// Installs target/web/planecast.tgz outside the checkout, and uses it as the project in user/ does.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { build, createServer } from "vite";

import { inRoot, openPage, serve } from "./browser.js";

const ANSWERS = [[4], [2], [5]];

const root = mkdtempSync(join(tmpdir(), "planecast-"));
after(() => rmSync(root, { recursive: true }));
const run = (program, ...words) => execFileSync(program, words, { cwd: root, encoding: "utf8" });

cpSync(inRoot("crates/js/tests/user"), root, { recursive: true });
writeFileSync(join(root, "package.json"), '{"type": "module"}');
run("npm", "install", "--offline", "--no-audit", inRoot("target/web/planecast.tgz"));
for (const name of ["three", "@types/three"]) {
  cpSync(inRoot(`node_modules/${name}`), join(root, "node_modules", name), { recursive: true });
}

async function checkInBrowser(t, url) {
  const page = await openPage(t, { url, gpu: true });
  const answers = await page.waitForFunction(() => globalThis.answers, null, { timeout: 120_000 });
  assert.deepEqual(await answers.jsonValue(), [ANSWERS, ["gpu", 4]]);
}

test("it runs in Node, which then ends by itself", () => {
  const script = 'console.log(JSON.stringify(await (await import("./job.js")).job()))';
  assert.deepEqual(JSON.parse(run(process.execPath, "--input-type=module", "-e", script)), ANSWERS);
});

test("it comes with its licences", () => {
  const notices = readFileSync(
    join(root, "node_modules/planecast/THIRD-PARTY-NOTICES.txt"),
    "utf8",
  );
  assert.match(notices, /^==== draco-core .*^==== wgpu /ms);
});

test("its types are whole, and suit the program", () => {
  const tsc = inRoot("node_modules/typescript/bin/tsc");
  const flags = "--noEmit --strict --allowJs --checkJs --module nodenext --target es2022".split(
    " ",
  );
  try {
    run(process.execPath, tsc, ...flags, "job.js");
  } catch ({ stdout }) {
    // The packages that three.js's types name are not installed.
    assert.deepEqual(
      stdout.split("\n").filter((it) => it && !it.includes("@types/three")),
      [],
    );
  }
});

test("it runs in a page and a worker that Vite has built", async (t) => {
  await build({ root, logLevel: "error" });
  await checkInBrowser(t, await serve(t, join(root, "dist")));
});

test("it runs in Vite's development server", async (t) => {
  const server = await createServer({
    root,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  await checkInBrowser(t, (await server.listen()).resolvedUrls.local[0]);
});
