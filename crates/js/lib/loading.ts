/** Fetches the WebAssembly. There are three modules, so that a page fetches no more than it uses. */

/** `picks` serves `acceleratedRaycast`, `lean` has scenes, and `full` has the readers too. */
export type Build = "picks" | "lean" | "full";

type Start = (options: {
  module_or_path: Response | Uint8Array;
}) => Promise<{ memory: WebAssembly.Memory }>;

/** A module could not be fetched, or this browser cannot run it. The next call tries again. */
export class ModuleError extends Error {
  override readonly name = "ModuleError";
}

/** Before version 8, Vite's development server moves a package's code, and does not mend its URLs. */
const PREBUNDLED = /\/node_modules\/(\.vite\/)?wasm\//;

let locate: ((build: Build) => string | URL) | undefined;
const loading: Partial<Record<Build, Promise<WebAssembly.Memory>>> = {};

/** Says where each `BUILD_bg.wasm` is served, if your bundler has not copied them. */
export function locateWasm(find: (build: Build) => string | URL): void {
  locate = find;
}

/**
 * Starts a module, once. Bundlers find its file only where the caller spells out the `usual` URL.
 * @internal
 */
export function load(build: Build, start: Start, usual: () => URL): Promise<WebAssembly.Memory> {
  const attempt = async (): Promise<WebAssembly.Memory> => {
    const url =
      locate?.(build) ?? usual().href.replace(PREBUNDLED, "/node_modules/planecast/wasm/");
    try {
      return (await start({ module_or_path: await read(url) })).memory;
    } catch (cause) {
      const remedy = "if it is served elsewhere, say where with `locateWasm`";
      const message = `planecast could not load ${String(url)}: ${String(cause)}; ${remedy}`;
      throw new ModuleError(message, { cause });
    }
  };
  return (loading[build] ??= attempt().catch((error: unknown) => {
    // The network may be back by the next call.
    delete loading[build];
    throw error;
  }));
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
