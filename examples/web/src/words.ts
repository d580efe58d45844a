/** Numbers and errors, as a visitor reads them. */

import { ModuleError } from "planecast";

import type { Adapter } from "planecast";

import { type Bounds, diagonal } from "./bounds.js";
import { clamp } from "./vector.js";

export const whole = (value: number): string => value.toLocaleString("en");

export const counted = (count: number, noun: string): string =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export const millions = (value: number): string =>
  (value / 1e6).toLocaleString("en", { minimumSignificantDigits: 3, maximumSignificantDigits: 3 });

/** Writes lengths to a ten-thousandth of a model's size, wherever it lies and whatever its unit. */
export function lengthsFor(bounds: Bounds): (length: number) => string {
  const digits = clamp(Math.ceil(4 - Math.log10(diagonal(bounds))), 0, 20);
  return (length) => length.toFixed(digits).replace(/^-(?=[0.]*$)/, "");
}

export function describeAdapter({ name, isSoftware }: Adapter): string {
  return `WebGPU runs on ${name}.${isSoftware ? " That is software, so its speed is no GPU's." : ""}`;
}

export const describeFallback = (reason: string): string =>
  `The CPU casts every ray, since ${reason}.`;

/** One sentence. The console gets the rest. */
export function describeError(error: unknown): string {
  console.warn(error);
  if (!(error instanceof Error)) return String(error);
  if (error instanceof WebAssembly.RuntimeError) {
    return "planecast has stopped, most likely for lack of memory, so reload and open a smaller model.";
  }
  if (error.cause instanceof WebAssembly.CompileError) {
    return "This browser cannot compile planecast, which needs WebAssembly with SIMD.";
  }
  if (error instanceof ModuleError) {
    return "planecast could not be downloaded, so check your connection and try again.";
  }
  return error.message;
}
