/** The modules that hold scenes. Only a program that reads files fetches the one with the readers. */

import * as full from "../wasm/full.js";
import * as lean from "../wasm/lean.js";
import { load } from "./loading.js";

export interface Module {
  Scene: typeof lean.Scene;
  Caster: typeof lean.Caster;
  memory: WebAssembly.Memory;
}

let withReaders: Module | undefined;

export async function leanModule(): Promise<Module> {
  if (withReaders) return withReaders;
  const url = (): URL => new URL("../wasm/lean_bg.wasm", import.meta.url);
  return { Scene: lean.Scene, Caster: lean.Caster, memory: await load("lean", lean.default, url) };
}

export async function fullModule(): Promise<Module & Pick<typeof full, "load">> {
  const url = (): URL => new URL("../wasm/full_bg.wasm", import.meta.url);
  const memory = await load("full", full.default, url);
  withReaders = { Scene: full.Scene, Caster: full.Caster, memory };
  return { ...withReaders, load: full.load };
}
