/** Joins the columns of a cast's blocks. */

import type { Block } from "../wasm/lean.js";
import { wrongValue } from "./arguments.js";

export type Columns = Block["columns"];
type Column = Columns[string];

export class Table {
  readonly #columns = new Map<string, { room: Column; used: number }>();

  /** `share` is that of the rays which are done once these are in. */
  append(block: Columns, share: number): void {
    for (const [name, part] of Object.entries(block)) {
      const column = this.#columns.get(name) ?? { room: part, used: 0 };
      const used = column.used + part.length;
      // Only lists have a length that the share does not foretell.
      const wanted = share >= 1 ? used : "counts" in block ? 2 * used : Math.round(used / share);
      if (used > column.room.length || (column.room === part && wanted > used)) {
        const room = allocate(part, wanted);
        room.set(column.room.subarray(0, column.used));
        column.room = room;
      }
      if (column.room !== part) column.room.set(part, column.used);
      this.#columns.set(name, { room: column.room, used });
    }
  }

  finish(): Columns {
    const trimmed = [...this.#columns].map(
      ([name, { room, used }]) => [name, used < room.length ? room.slice(0, used) : room] as const,
    );
    return Object.fromEntries(trimmed);
  }
}

function allocate(like: Column, length: number): Column {
  try {
    return new (like.constructor as new (length: number) => Column)(length);
  } catch {
    throw wrongValue("rays", "have more results than fit in memory; cast fewer at a time");
  }
}

/** Gives the columns of hits the form that `Hits` and `HitLists` describe. */
export function asHits<T>({ counts, ...columns }: Columns, hasDistance: boolean): T {
  const hits: Record<string, Column | number> = { length: columns.t.length, ...columns };
  if (hasDistance) hits.distance = columns.t;
  if (counts) {
    const [offsets, ray] = [new Uint32Array(counts.length + 1), new Uint32Array(columns.t.length)];
    for (let at = 0, row = 0; at < counts.length; at++) {
      offsets[at + 1] = row + counts[at];
      while (row < offsets[at + 1]) ray[row++] = at;
    }
    Object.assign(hits, { offsets, ray });
  }
  for (const name of ["point", "normal", "spawn", "depth"].filter((it) => !(it in hits))) {
    const get = (): never => {
      throw new TypeError(`\`${name}\` was not worked out; name it in the option \`include\``);
    };
    Object.defineProperty(hits, name, { get });
  }
  return hits as T;
}
