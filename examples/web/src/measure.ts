/** The method: verify a batch, warm up, and time it. */

import { type Report, type Run, VerificationError } from "planecast";

import type { Batch, Cast } from "./workloads.js";
import { nextTask } from "./waiting.js";
import { counted } from "./words.js";

export const PROCESSORS = ["gpu", "cpu"] as const;
export type Processor = (typeof PROCESSORS)[number];

export interface Figure {
  raysPerSecond: number;
  /** In each cast. */
  rays: number;
  casts: number;
  milliseconds: { least: number; median: number; most: number };
  verdict: Report & { isSample: boolean };
}

/** A figure, or why there is none. */
export type Outcome = Figure | { notMeasured: string };

export interface Bench {
  signal: AbortSignal;
  /** Gives a task's result, unless other casts ran at the same time. */
  undisturbed: <T>(task: () => Promise<T>) => Promise<T | undefined>;
}

/** Each phase repeats its cast until this much time has gone into it. */
const WARM_UP_MS = 250;
const TIMED_MS = 1000;

/** The CPU finishes the odd ray that outgrows a kernel's stack. That is part of a GPU's time. */
const MOST_FINISHED = 1e-3;

/** The CPU cast some of the GPU's rays, so the time is neither's. */
class FellBack extends Error {}

export async function measure(batch: Batch, backend: Processor, bench: Bench): Promise<Outcome> {
  if (batch.rays === 0) return { notMeasured: "the fixed camera sees nothing of the model" };
  try {
    const verdict = await run(batch.sample ?? batch.cast, backend, bench.signal, true);
    const time = async (): Promise<number> => {
      // A short cast ends without yielding, and input must get its turn.
      await nextTask();
      const start = performance.now();
      await run(batch.cast, backend, bench.signal);
      return performance.now() - start;
    };
    await repeat(WARM_UP_MS, time);
    const times = (await repeat(TIMED_MS, () => bench.undisturbed(time))).sort((a, b) => a - b);
    const median = (times[(times.length - 1) >> 1] + times[times.length >> 1]) / 2;
    return {
      raysPerSecond: (1000 * batch.rays) / median,
      rays: batch.rays,
      casts: times.length,
      milliseconds: { least: times[0], median, most: times[times.length - 1] },
      verdict: { ...verdict!, isSample: batch.sample !== undefined },
    };
  } catch (error) {
    if (error instanceof FellBack) return { notMeasured: error.message };
    throw error;
  }
}

/** Every cast goes through here, so none that fell back is timed or judged. */
async function run(
  cast: Cast,
  backend: Processor,
  signal: AbortSignal,
  verify = false,
): Promise<Report | undefined> {
  let story!: Run;
  try {
    await cast({ backend, signal, verify, onRun: (it) => (story = it) });
  } catch (error) {
    // A failed verdict is a result, and the one that matters most.
    if (!(error instanceof VerificationError)) throw error;
  }
  const hasFinishedMany = story.cpuRays > MOST_FINISHED * story.gpuRays;
  if (backend === "gpu" && (story.fallback !== undefined || hasFinishedMany)) {
    throw new FellBack(story.fallback ?? `the CPU finished ${counted(story.cpuRays, "ray")}`);
  }
  return story.report;
}

async function repeat(ms: number, time: () => Promise<number | undefined>): Promise<number[]> {
  const times: number[] = [];
  for (let total = 0; total < ms;) {
    const taken = await time();
    if (taken === undefined) continue;
    times.push(taken);
    total += taken;
  }
  return times;
}
