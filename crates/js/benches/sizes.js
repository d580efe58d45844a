// What a page downloads: each entry point, bundled and minified by Vite without three.js, and gzipped.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "vite";

import { table, whole } from "./timing.js";

const USES = [
  ["`planecast`", "planecast", "lean"],
  ["`planecast`, with `Scene.load`", "planecast", "full"],
  ["`planecast/three`, without a `Mirror`", "planecast/three", "picks"],
  ["three-mesh-bvh's drop-in", "three-mesh-bvh/src/utils/ExtensionUtilities.js"],
];

const pathOf = (name) => fileURLToPath(import.meta.resolve(name));
const gzipped = (data) => gzipSync(data, { level: 9 }).length;

export async function printSizes() {
  const row = table("Gzipped sizes, in kB", ["Use", "JavaScript", "WebAssembly", "Total"]);
  for (const [use, entry, module] of USES) {
    const script = gzipped(await bundle(entry));
    const wasm = module ? gzipped(readFileSync(pathOf(`planecast/wasm/${module}_bg.wasm`))) : 0;
    row(use, ...[script, wasm, script + wasm].map((it) => whole(it / 1000)));
  }
}

async function bundle(entry) {
  const rolldownOptions = {
    input: pathOf(entry),
    external: ["three"],
    preserveEntrySignatures: "strict",
  };
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    build: { write: false, rolldownOptions },
  });
  return output.map((it) => it.code ?? "").join("");
}
