/** Casts a batch in blocks, and lets the page run between them. */

import type * as native from "../wasm/lean.js";
import type { CastOptions } from "./options.js";
import { type Columns, Table } from "./table.js";

/** The milliseconds for which a block should hold the thread. */
const AIM = 16;
/** A block that takes this long is given up, and cast again in parts. Sky may give way to a thicket. */
const PATIENCE = 40;
/** The milliseconds that a block may spend on a GPU, so that it can be stopped in good time. */
const LONGEST_WAIT = 250;
const GROWTH = 4;
/** It bounds the memory of a block. Sums keep nothing for each ray, and may have more. */
const MOST_RAYS = 2 ** 20;
const MOST_SUMMED_RAYS = 2 ** 26;
/** The CPU's fast paths take no fewer rays, nor origins of a fan. Without them it may be ten times slower. */
const RAYS_IN_A_BUNDLE = 2 ** 15;
const ORIGINS_IN_A_BUNDLE = 16;
/** A camera's fast path takes whole tiles. */
const ROWS_IN_A_TILE = 16;

/** The size of a block, which the next cast of the same kind starts from. */
export interface Pace {
  rays: number;
  /** A limit below the usual one. */
  most?: number;
}

export const firstPace = (): Pace => ({ rays: 2 ** 14 });

/** `verify` cannot be given up, so each cast starts small, and stays so. */
export const verifyingPace = (): Pace => ({ rays: 2 ** 10, most: 2 ** 15 });

export interface Job extends Pick<CastOptions, "signal" | "onProgress"> {
  cast: native.Cast;
  caster: native.Caster;
  pace: Pace;
  /** That of a camera's picture, and otherwise 0. */
  width: number;
  /** Whether its rays may take a fast path, and its blocks can be given up. */
  isBundle: boolean;
  warn: (message: string) => void;
}

export async function run(job: Job): Promise<Columns> {
  const { cast, pace, signal } = job;
  const [table, total, least] = [new Table(), cast.rays(), cast.least()];
  const most = pace.most ?? (least > 1 ? MOST_SUMMED_RAYS : MOST_RAYS);
  const tile = job.width * ROWS_IN_A_TILE;
  let fewest = job.isBundle ? Math.max(RAYS_IN_A_BUNDLE, ORIGINS_IN_A_BUNDLE * least) : 1;
  for (let done = 0; ; await nextTask()) {
    signal?.throwIfAborted();
    pace.rays = Math.max(pace.rays, fewest);
    const size = tile > 0 && pace.rays > tile ? pace.rays - (pace.rays % tile) : pace.rays;
    const start = performance.now();
    const block = await cast.block(job.caster, table, done, size, PATIENCE);
    if (!block) {
      if (size <= fewest) fewest = 1;
      pace.rays = Math.ceil(Math.min(size, total - done) / GROWTH);
      continue;
    }
    const room = Math.min(AIM / block.held, LONGEST_WAIT / (performance.now() - start), GROWTH);
    const suited = Math.min(Math.ceil(Math.max(block.rays, 1) * room), most);
    // A short last block says nothing against a longer one.
    pace.rays = room < 1 ? suited : Math.max(pace.rays, suited);

    done += block.rays;
    if (block.doubt !== undefined && done === block.rays) job.warn(block.doubt);
    job.onProgress?.(done, total);
    if (done < total) continue;
    signal?.throwIfAborted();
    return table.finish();
  }
}

/** A timer would be slowed to 4 ms, and to a second in a hidden tab. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
