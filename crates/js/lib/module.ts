/** Loads the WebAssembly. Only a program that reads files fetches the module with the readers. */

import * as full from "../wasm/full.js";
import * as lean from "../wasm/lean.js";

/** The name of a module's file, without `_bg.wasm`. */
export type Build = "lean" | "full";

/** @internal */
export interface Module {
  Scene: typeof lean.Scene;
  Caster: typeof lean.Caster;
  memory: WebAssembly.Memory;
}

// Bundlers find the files only if they are spelt out like this.
let locate = (build: Build): string | URL =>
  build === "lean"
    ? new URL("../wasm/lean_bg.wasm", import.meta.url)
    : new URL("../wasm/full_bg.wasm", import.meta.url);

const loading: Partial<Record<Build, Promise<Module>>> = {};
let withReaders: Module | undefined;

/** Says where `lean_bg.wasm` and `full_bg.wasm` are served, if your bundler has not copied them. */
export function locateWasm(find: (build: Build) => string | URL): void {
  locate = find;
}

/** @internal */
export async function leanModule(): Promise<Module> {
  return withReaders ?? once("lean", lean);
}

/** @internal */
export async function fullModule(): Promise<Module & Pick<typeof full, "load">> {
  withReaders = await once("full", full);
  return { ...withReaders, load: full.load };
}

function once(build: Build, bindings: typeof lean | typeof full): Promise<Module> {
  const load = async (url: string | URL): Promise<Module> => {
    try {
      const { memory } = await bindings.default({ module_or_path: await read(url) });
      return { Scene: bindings.Scene, Caster: bindings.Caster, memory };
    } catch (cause) {
      // The network may be back by the next call.
      delete loading[build];
      throw new Error(`planecast could not load ${String(url)}: ${String(cause)}`, { cause });
    }
  };
  return (loading[build] ??= load(locate(build)));
}

async function read(url: string | URL): Promise<Response | Uint8Array> {
  if (String(url).startsWith("file:") && typeof process !== "undefined") {
    // An import would have bundlers look for it too.
    return process.getBuiltinModule("node:fs/promises").readFile(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}
