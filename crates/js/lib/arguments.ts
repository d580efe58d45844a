/** Checks arguments. A wrong type is a `TypeError`, and a wrong value or length a `RangeError`. */

/** Such as three.js's `Vector3`. */
export interface Xyz {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export type Vector = ArrayLike<number> | Xyz;

/** Flat triples, a list of vectors, or one vector. Only a `Float32Array` is taken as float32. */
export type Vectors = Vector | readonly Vector[];

/** 16 numbers, column-major, or three.js's `Matrix4`. */
export type Matrix = ArrayLike<number> | { readonly elements: ArrayLike<number> };

export type Floats = Float32Array | Float64Array;

/** The `shape` and the `primitive` of a miss. */
export const NO_SHAPE = 0xffffffff;

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  return `of type ${(value.constructor as { name?: string } | undefined)?.name ?? "Object"}`;
}

export function wrongType(name: string, value: unknown, wanted: string): TypeError {
  return new TypeError(`\`${name}\` is ${describe(value)}; pass ${wanted}`);
}

export function wrongValue(name: string, problem: string): RangeError {
  return new RangeError(`\`${name}\` ${problem}`);
}

/** It may be infinite, but not NaN. */
export function number(name: string, value: unknown, least = -Infinity): number {
  if (typeof value !== "number") throw wrongType(name, value, "a number");
  if (value >= least) return value;
  throw wrongValue(name, `is ${value}; use ${least > -Infinity ? `${least} or more` : "a number"}`);
}

export function positive(name: string, value: unknown): number {
  const size = number(name, value);
  if (size > 0 && size < Infinity) return size;
  throw wrongValue(name, `is ${size}; use a finite number above 0`);
}

export function integer(name: string, value: unknown, least: number, most: number): number {
  if (typeof value !== "number") throw wrongType(name, value, "a whole number");
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw wrongValue(name, `is ${value}; use a whole number from ${least} to ${most}`);
}

export function shapeId(name: string, value: unknown): number {
  return integer(name, value, 0, NO_SHAPE);
}

/** JavaScript's bitwise operators give signed numbers, so those are taken too. */
export function bits(name: string, value: unknown): number {
  return integer(name, value, -(2 ** 31), NO_SHAPE) >>> 0;
}

export function flag(name: string, value: unknown): boolean {
  if (typeof value === "boolean") return value;
  throw wrongType(name, value, "true or false");
}

export function text(name: string, value: unknown): string {
  if (typeof value === "string") return value;
  throw wrongType(name, value, "a string");
}

export function oneOf<T extends string>(name: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(text(name, value) as T)) return value as T;
  throw wrongValue(name, `is ${describe(value)}; use "${choices.join('", "')}"`);
}

export function callback<T>(name: string, value: T): T {
  if (value === undefined || typeof value === "function") return value;
  throw wrongType(name, value, "a function");
}

/** Checks a value that may have been left out. */
export function optional<T>(
  check: (name: string, value: unknown) => T,
  name: string,
  value: unknown,
): T | undefined {
  return value === undefined ? undefined : check(name, value);
}

/** A misspelt option would otherwise give a wrong answer in silence. */
export function options<T extends object>(
  given: T | undefined,
  known: readonly string[],
): Partial<T> {
  if (given === undefined) return {};
  if (typeof given !== "object" || given === null || isList(given)) {
    throw wrongType("options", given, "an object");
  }
  for (const key in given) {
    if (!known.includes(key) && given[key] !== undefined) {
      throw new TypeError(`\`${key}\` is not an option here; use ${known.join(", ")}`);
    }
  }
  return given;
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
}

function isXyz(value: unknown): value is Xyz {
  return typeof value === "object" && value !== null && "x" in value && "y" in value;
}

/** Rows of `width` numbers. Floats are not copied. */
export function rows(name: string, value: unknown, width: number): Floats {
  const flat = flatten(name, value, width);
  if (flat.length % width === 0) return flat;
  throw wrongValue(name, `has ${flat.length} numbers; pass ${width} for each item`);
}

function flatten(name: string, value: unknown, width: number): Floats {
  if (value instanceof Float32Array || value instanceof Float64Array) return value;
  const list = width > 1 && isXyz(value) ? [value] : value;
  if (!isList(list)) {
    const isAttribute = isList((value as { array?: unknown } | null)?.array);
    throw wrongType(name, value, isAttribute ? "its `array`" : "an array of numbers");
  }
  const isNested = width > 1 && typeof list[0] === "object";
  const flat = new Float64Array(isNested ? list.length * width : list.length);
  for (let at = 0; at < list.length; at++) {
    const item = list[at];
    if (isNested) flat.set(row(`${name}[${at}]`, item, width), at * width);
    else if (typeof item === "number") flat[at] = item;
    else throw wrongType(`${name}[${at}]`, item, "a number");
  }
  return flat;
}

function row(name: string, item: unknown, width: number): Floats {
  const given = item as Record<string, unknown> | null;
  const parts = isXyz(item) ? ["x", "y", "z", "w"].slice(0, width).map((it) => given?.[it]) : item;
  const flat = flatten(name, given?.elements ?? parts, 1);
  if (flat.length === width) return flat;
  throw wrongValue(name, `has ${flat.length} numbers; pass ${width}`);
}

/** A copy of exactly so many finite numbers. */
export function finite(name: string, value: unknown, length: number): Float64Array {
  const numbers = Float64Array.from(row(name, value, length));
  const bad = numbers.find((it) => !Number.isFinite(it));
  if (bad === undefined) return numbers;
  throw wrongValue(name, `holds ${bad}; use finite numbers`);
}

export function matrix(name: string, value: unknown): Float64Array {
  return finite(name, value, 16);
}

/** Whole numbers from 0 up to `end`. */
export function indices(name: string, value: unknown, width: number, end: number): Uint32Array {
  const isWords = value instanceof Uint32Array && value.length % width === 0;
  const given = isWords ? value : rows(name, value, width);
  const words = isWords ? value : new Uint32Array(given);
  for (let at = 0; at < words.length; at++) {
    if (words[at] !== given[at] || words[at] >= end) {
      const remedy = end > 0 ? `use whole numbers from 0 to ${end - 1}` : "pass what it numbers";
      throw wrongValue(name, `holds ${given[at]}; ${remedy}`);
    }
  }
  return words;
}

/** Refuses a list that has neither one item for all nor one for each. */
export function checkCount(name: string, found: number, wanted: number, owner: string): void {
  if (found === wanted || found === 1) return;
  throw wrongValue(
    name,
    `has ${found} items; pass one, or ${wanted}, which is one for each ${owner}`,
  );
}

/** A copy in float32 with a row for each of `count`, from those or from one for all. */
export function spread(
  name: string,
  value: unknown,
  [count, width]: [number, number],
  owner: string,
): Float32Array {
  const given = rows(name, width === 1 && typeof value === "number" ? [value] : value, width);
  checkCount(name, given.length / width, count, owner);
  if (given.length === count * width) return new Float32Array(given);
  if (count * width >= 2 ** 29) {
    throw wrongValue(name, `would not fit in memory for each ${owner}; cast fewer at a time`);
  }
  return new Float32Array(count * width).map((_, at) => given[at % width]);
}
