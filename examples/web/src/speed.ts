/** The panel that measures: it runs the workloads, and keeps their result while it holds. */

import { Scene } from "planecast";

import { element, say } from "./dom.js";
import { type Bench, PROCESSORS, measure } from "./measure.js";
import type { Model } from "./model.js";
import { type Row, download, resultText } from "./result.js";
import { showRows } from "./table.js";
import { describeAdapter, describeError, describeFallback } from "./words.js";
import { WORKLOADS } from "./workloads.js";

export class SpeedPanel {
  #model: Model;
  readonly #gpu = probeGpu();
  #running: AbortController | null = null;
  #result: string | null = null;

  constructor(
    model: Model,
    private readonly undisturbed: Bench["undisturbed"],
  ) {
    this.#model = model;
    element("measure").onclick = () => (this.#running ? this.#clear("Cancelled.") : this.#start());
    element("copy").onclick = () => this.#copy();
    element("save").onclick = () => download("planecast-result.json", this.#result!);
    this.#clear("");
  }

  /** The workloads follow the model and its up axis, so the last result no longer holds. */
  show(model: Model): void {
    this.#model = model;
    this.#clear("");
  }

  #clear(status: string): void {
    this.#running?.abort();
    showRows([]);
    this.#enter(null, null, status);
  }

  #enter(running: AbortController | null, result: string | null, status: string): void {
    [this.#running, this.#result] = [running, result];
    say("measure", running ? "Cancel" : "Measure");
    say("progress", status);
    for (const id of ["copy", "save"]) element(id).toggleAttribute("disabled", result === null);
  }

  async #start(): Promise<void> {
    const running = new AbortController();
    showRows([]);
    this.#enter(running, null, "Measuring…");
    try {
      this.#enter(null, await this.#measureAll(this.#model, running.signal), "Done.");
    } catch (error) {
      if (!running.signal.aborted) this.#clear(describeError(error));
    }
  }

  async #measureAll(model: Model, signal: AbortSignal): Promise<string> {
    const [{ adapter, fallback }, rows] = [await this.#gpu, [] as Row[]];
    for (const workload of WORKLOADS) {
      const row: Row = { name: workload.name, description: workload.description };
      const batch = await workload.prepare(model, signal);
      rows.push(row);
      for (const processor of PROCESSORS) {
        signal.throwIfAborted();
        say("progress", `${workload.name} on the ${processor.toUpperCase()}…`);
        row[processor] =
          processor === "gpu" && fallback !== null
            ? { notMeasured: fallback }
            : await measure(batch, processor, { signal, undisturbed: this.undisturbed });
        signal.throwIfAborted();
        showRows(rows);
      }
    }
    return resultText(model, adapter, rows);
  }

  async #copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(this.#result!);
      say("progress", "Copied.");
    } catch {
      say("progress", "The browser would not copy it, so use Save.");
    }
  }
}

/** A model's own scene is on `"auto"`, which passes over a software adapter. */
async function probeGpu(): Promise<Pick<Scene, "adapter" | "fallback">> {
  const probe = await Scene.create({ backend: "gpu", onWarning: () => {} });
  const { adapter, fallback } = probe;
  probe.dispose();
  say("adapter", adapter ? describeAdapter(adapter) : describeFallback(fallback!));
  say("gpu-heading", adapter?.isSoftware ? "Software" : "GPU");
  return { adapter, fallback };
}
