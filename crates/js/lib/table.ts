/** Joins the columns of a cast's blocks. */

import { wrongValue } from "./arguments.js";

type Column = Uint8Array | Uint32Array | Float32Array | Float64Array;
export type Columns = Record<string, Column>;

/** `src/scenes/columns.rs` fills it. */
export class Table {
  readonly #columns = new Map<string, { room: Column; used: number }>();
  /** How many times its present length a column is given when it grows. */
  #growth = 1;

  /** `share` is that of the rays which will be done. It foretells every length but those of lists. */
  expect(share: number, areLists: boolean): void {
    this.#growth = areLists ? Math.min(2, 1 / share) : 1 / share;
  }

  /** `part` is a view of the module's memory. */
  append(name: string, part: Column): void {
    const column = this.#columns.get(name) ?? { room: allocate(part, 0), used: 0 };
    const used = column.used + part.length;
    if (used > column.room.length) {
      const room = allocate(part, Math.round(used * this.#growth));
      room.set(column.room.subarray(0, column.used));
      column.room = room;
    }
    column.room.set(part, column.used);
    this.#columns.set(name, { room: column.room, used });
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
