/** The backends, which all scenes of a module share. */

import type * as native from "../wasm/lean.js";
import type { Module } from "./module.js";

/**
 * Where batches run. `"auto"` takes WebGPU where there is a hardware adapter and it should be faster,
 * and `"gpu"` takes any adapter for every batch. Both fall back to the CPU.
 */
export type Backend = "auto" | "gpu" | "cpu";

export const BACKENDS: readonly Backend[] = ["auto", "gpu", "cpu"];

export interface Adapter {
  /** As much as the browser tells of its vendor, its architecture and its model. */
  name: string;
  /** Such an adapter runs on the CPU, so its speed is not a GPU's. */
  isSoftware: boolean;
}

/** @internal */
export interface Device {
  caster: native.Caster;
  adapter: Adapter | null;
  /** Why it has no adapter, unless none was wanted. */
  fallback: string | null;
  hasFailed: boolean;
}

const opened = new Map<Module["Caster"], Partial<Record<Backend, Promise<Device>>>>();

/**
 * A device that has failed is left to the scenes that have it, and another is tried for new ones.
 * @internal
 */
export async function shared({ Caster }: Module, backend: Backend): Promise<Device> {
  const devices = opened.get(Caster) ?? {};
  opened.set(Caster, devices);
  const opening = (devices[backend] ??= open(Caster, backend));
  const device = await opening;
  noteFailure(device);
  if (device.hasFailed && devices[backend] === opening) {
    devices[backend] = open(Caster, backend, true);
  }
  return devices[backend];
}

/** After a failure, a browser may for a while offer no adapter. */
async function open(Caster: Module["Caster"], backend: Backend, isRetry = false): Promise<Device> {
  const caster = await Caster.open(backend);
  const lack = caster.lack();
  const adapter = lack === undefined ? await describe() : null;
  const fallback = backend === "cpu" ? null : (lack ?? null);
  return { caster, adapter, fallback, hasFailed: isRetry && adapter === null };
}

/** wgpu passes on only the description, which most browsers leave empty. */
async function describe(): Promise<Adapter> {
  const info = (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))?.info;
  const name = [info?.vendor, info?.architecture, info?.description].filter(Boolean).join(" ");
  return { name: name || "an unnamed adapter", isSoftware: info?.isFallbackAdapter ?? false };
}

/**
 * Takes note if the device is out of use. Work that was only too large leaves it in use.
 * @internal
 */
export function noteFailure(device: Device, reason?: string): void {
  const lack = device.adapter ? device.caster.lack() : undefined;
  if (lack) Object.assign(device, { adapter: null, fallback: reason ?? lack, hasFailed: true });
}
