/** Scenes: making and loading them, and casting one ray. */

import type * as native from "../wasm/lean.js";
import * as check from "./arguments.js";
import type { Vector } from "./arguments.js";
import type { Setup } from "./casting.js";
import { BACKENDS, type Backend } from "./device.js";
import { type Data, type Files, gather } from "./files.js";
import { Heap } from "./heap.js";
import { ALL, type RaycastOptions, raycast } from "./lone.js";
import { fullModule, leanModule } from "./module.js";
import { Queries } from "./queries.js";
import type { Hit } from "./results.js";

export interface SceneOptions {
  /** The default is `"auto"`. */
  backend?: Backend;
  /** What is subtracted before anything is rounded to float32. By default the scene chooses. */
  origin?: Vector;
  /** In place of `console.warn`. */
  onWarning?: (message: string) => void;
}

export interface LoadOptions extends SceneOptions {
  /** What the file names: a .gltf's buffers, a scene file's models, or a raster's .prj. */
  files?: Files;
  /** Whether each object of an .obj becomes a shape. */
  splitObjects?: boolean;
}

const OPTIONS = ["backend", "origin", "onWarning"];

/** Shapes to cast rays at. Start with `Scene.create` or `Scene.load`. */
export class Scene extends Queries {
  readonly #heap: Heap;

  private constructor(scene: native.Scene, setup: Setup) {
    if (!setup) throw new TypeError("make a `scene` with `await Scene.create()`");
    super(scene, setup);
    this.#heap = new Heap(setup.module.memory);
  }

  /** A scene with no shapes. */
  static async create(options?: SceneOptions): Promise<Scene> {
    const [own, origin] = parse(check.options(options, OPTIONS));
    const module = await leanModule();
    return new Scene(new module.Scene(origin), { module, ...own }).#opened();
  }

  /**
   * Reads a .glb, .gltf, .obj, .off, .ply or .stl model, a .tif or .asc raster, or a scene file. The
   * ending of its name tells which. A file that cannot be read is a `RangeError`.
   */
  static async load(name: string, data: Data, options?: LoadOptions): Promise<Scene>;
  static async load(file: File, options?: LoadOptions): Promise<Scene>;
  static async load(name: string | File, data?: unknown, options?: LoadOptions): Promise<Scene> {
    if (name instanceof File) return Scene.load(name.name, name, data as LoadOptions);
    const given = check.options(options, ["files", "splitObjects", ...OPTIONS]);
    const [own, origin] = parse(given);
    const splits = check.flag("splitObjects", given.splitObjects ?? false);
    const [files, module] = await Promise.all([
      gather(name, data as Data, given.files),
      fullModule(),
    ]);
    return new Scene(module.load(...files, origin, splits), { module, ...own }).#opened();
  }

  async #opened(): Promise<Scene> {
    await this.device(this.setup.backend);
    return this.passOnWarnings(this);
  }

  /** A scene that keeps this version. It takes no time, since the two share their meshes. */
  clone(): Scene {
    const twin = new Scene(this.native.snapshot(), this.setup);
    twin.shareDevices(this);
    return twin;
  }

  /** One ray's first hit, at once, on the CPU. */
  raycast(origin: Vector, direction: Vector, options?: RaycastOptions): Hit | null {
    return raycast([this.native, this.#heap], [origin, direction], options, 0)[0] ?? null;
  }

  /** Every hit of one ray, nearest first. */
  raycastAll(origin: Vector, direction: Vector, options?: Omit<RaycastOptions, "radius">): Hit[] {
    return raycast([this.native, this.#heap], [origin, direction], options, ALL);
  }
}

function parse(options: SceneOptions): [Omit<Setup, "module">, Float64Array | undefined] {
  const { backend = "auto", origin, onWarning } = options;
  const own = {
    backend: check.oneOf("backend", backend, BACKENDS),
    onWarning: check.callback("onWarning", onWarning) ?? warnOnConsole,
  };
  return [own, origin === undefined ? origin : check.finite("origin", origin, 3)];
}

function warnOnConsole(message: string): void {
  console.warn(`planecast: ${message}`);
}
