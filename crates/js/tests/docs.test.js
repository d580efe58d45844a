import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { inRoot } from "./browser.js";

const PAGES = [
  "README.md",
  "crates/js/README.md",
  "docs/guide/javascript.md",
  "docs/guide/three.md",
];
const STRICT = "console.assert = (holds) => { if (!holds) throw new Error('it does not hold'); };";

for (const page of PAGES) {
  test(`the examples of ${page} run`, () => {
    const examples = [...readFileSync(inRoot(page), "utf8").matchAll(/^```js\n(.*?)^```/gms)];
    assert.ok(examples.length > 0);
    const input = [STRICT, ...examples.map((it) => it[1])].join("\n");
    execFileSync(process.execPath, ["--input-type=module"], { input, cwd: inRoot("") });
  });
}
