/** The part of `Scene` that runs a batch on a backend, and says what became of it. */

import type * as native from "../wasm/lean.js";
import * as check from "./arguments.js";
import { type Adapter, BACKENDS, type Backend, type Device } from "./device.js";
import { noteFailure, shared } from "./device.js";
import { split } from "./filters.js";
import { type Pace, firstPace, run, verifyingPace } from "./job.js";
import type { Module } from "./module.js";
import type { CastOptions, HitOptions } from "./options.js";
import { VerificationError } from "./results.js";
import { Shapes } from "./shapes.js";
import type { Columns } from "./table.js";

/**
 * What a scene is made with. Its clones have the same.
 * @internal
 */
export interface Setup {
  module: Module;
  backend: Backend;
  onWarning: (message: string) => void;
}

/** @internal */
export interface Question {
  /** In the engine. */
  name: string;
  source: native.Source;
  options: CastOptions & HitOptions & Record<string, unknown>;
  /** Whether its answers are hits. */
  hasHits?: boolean;
  /** Cast at in place of the scene. */
  plane?: Float64Array;
}

export abstract class Casting extends Shapes {
  /** @internal */
  protected readonly setup: Setup;
  readonly #devices = new Map<Backend, Device>();
  readonly #paces = new Map<string, Pace>();

  /** @internal */
  protected constructor(scene: native.Scene, setup: Setup) {
    super(scene, setup.onWarning);
    this.setup = setup;
  }

  /** The backend that was asked for, or `"cpu"` once it has turned out that there is no other. */
  get backend(): Backend {
    return this.fallback === null ? this.setup.backend : "cpu";
  }

  /** The GPU that its batches may run on. */
  get adapter(): Adapter | null {
    return this.#devices.get(this.setup.backend)?.adapter ?? null;
  }

  /** Why it has no GPU although one was wanted, such as "WebGPU is not available here". */
  get fallback(): string | null {
    return this.#devices.get(this.setup.backend)?.fallback ?? null;
  }

  /** @internal */
  protected async device(backend: Backend): Promise<Device> {
    const device = this.#devices.get(backend) ?? (await shared(this.setup.module, backend));
    this.#devices.set(backend, device);
    noteFailure(device);
    // "auto" promises no GPU, so only the loss of one is news.
    if (device.fallback !== null && (backend === "gpu" || device.hasFailed)) {
      this.warn(`the CPU casts, since ${device.fallback}`);
    }
    return device;
  }

  /** @internal */
  protected shareDevices(other: Casting): void {
    other.#devices.forEach((device, backend) => this.#devices.set(backend, device));
  }

  /**
   * The scene and the arrays are taken before the first `await`, so the caller may change them at once.
   * @internal
   */
  protected async ask({ name, options, hasHits, plane, ...question }: Question): Promise<Columns> {
    const backend = check.oneOf("backend", options.backend ?? this.setup.backend, BACKENDS);
    const verify = check.flag("verify", options.verify ?? false);
    const onProgress = check.callback("onProgress", options.onProgress);
    const [onRun, signal] = [check.callback("onRun", options.onRun), options.signal];
    if (signal !== undefined && typeof signal?.throwIfAborted !== "function") {
      throw check.wrongType("signal", signal, "an AbortSignal");
    }
    const [settings, source] = split(options, question.source, this.native);
    const include = hasHits ? included(options.include, source) : [];
    const cast = this.native.cast(name, settings, source, include, verify, plane);
    try {
      const device = await this.device(backend);
      const kind = [name, source.kind, backend, options.sum, include].join();
      const pace = verify ? verifyingPace() : (this.#paces.get(kind) ?? firstPace());
      if (!verify) this.#paces.set(kind, pace);
      const width = source.kind === "pixels" ? (source.camera?.[32] ?? 0) : 0;
      const warn = (message: string): void => this.warn(message);
      const isBundle = !verify && ["fan", "sky", "pixels"].includes(source.kind);
      const job = { cast, caster: device.caster, pace, width, isBundle, warn, signal, onProgress };
      const columns = await run(job);

      const { doubt, ...story } = cast.story();
      noteFailure(device, story.fallback);
      if (device.hasFailed || backend === "gpu") story.fallback = device.fallback ?? story.fallback;
      if (story.fallback !== undefined) this.warn(`the CPU casts, since ${story.fallback}`);
      if (doubt !== undefined) this.warn(doubt);
      onRun?.(story);
      if (story.report?.passed === false) throw new VerificationError(story.report);
      return columns;
    } finally {
      cast.free();
    }
  }
}

function included(include: unknown, source: native.Source): string[] {
  if (include === undefined) return ["point", "normal"];
  if (!Array.isArray(include)) throw check.wrongType("include", include, "a list of names");
  const choices = ["point", "normal"];
  if (source.kind !== "points") choices.push("spawn");
  if (source.camera) choices.push("depth");
  return [...new Set(include.map((it) => check.oneOf("include", it, choices)))];
}
