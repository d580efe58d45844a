/** A measurement, as it is copied and saved. */

import { type Adapter, version } from "planecast";

import type { Outcome, Processor } from "./measure.js";
import type { Model } from "./model.js";
import type { Workload } from "./workloads.js";

export type Row = Pick<Workload, "name" | "description"> & Partial<Record<Processor, Outcome>>;

/** JSON that a person can read too. */
export function resultText(model: Model, adapter: Adapter | null, workloads: Row[]): string {
  const result = {
    planecast: version,
    date: new Date().toISOString(),
    browser: navigator.userAgent,
    adapter,
    model: {
      name: model.name,
      triangles: model.scene.triangleCount,
      shapes: model.scene.size,
      up: model.up,
    },
    workloads,
  };
  return `${JSON.stringify(result, trimDigits, 2)}\n`;
}

function trimDigits(_: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isInteger(value)
    ? Number(value.toPrecision(4))
    : value;
}

export function download(name: string, text: string): void {
  const href = `data:application/json,${encodeURIComponent(text)}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
