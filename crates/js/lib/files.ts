/** From a model's data to bytes. */

import * as check from "./arguments.js";

export type Data = ArrayBuffer | ArrayBufferView | Blob | string;

/** By their paths, which count from the model's folder, or from where its own name does. */
export type Files = Readonly<Record<string, Data>> | ReadonlyMap<string, Data>;

/** No allocation in WebAssembly's memory can be larger. */
const MOST_BYTES = 2 ** 31 - 1;

/** The names and the bytes of a model and the files that go with it. The model comes first. */
export async function gather(
  name: string,
  data: Data,
  files: Files = {},
): Promise<[string[], Uint8Array[]]> {
  if (typeof files !== "object" || files === null || check.isList(files)) {
    throw check.wrongType("files", files, "an object or a Map, from paths to data");
  }
  const others = files instanceof Map ? [...(files as Map<string, Data>)] : Object.entries(files);
  const model = check.text("name", name).replaceAll("\\", "/");
  const paths = others.map(([path]) => check.text("files", path).replaceAll("\\", "/"));
  const [own, ...contents] = await Promise.all([
    bytes("data", data),
    ...others.map(([path, it]) => bytes(`files[${path}]`, it)),
  ]);
  const folder = model.slice(0, model.lastIndexOf("/") + 1);
  // A path that lacks the folder may count from either place.
  const beside = paths.some((it) => it.startsWith(folder)) ? [] : paths.map((it) => folder + it);
  return [
    [model, ...paths, ...beside],
    [own, ...contents, ...contents.slice(0, beside.length)],
  ];
}

async function bytes(name: string, data: unknown): Promise<Uint8Array> {
  if (typeof data === "string") return new TextEncoder().encode(data);
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (data instanceof ArrayBuffer) return new Uint8Array(data);
  if (!(data instanceof Blob)) throw check.wrongType(name, data, "bytes, a Blob or text");
  if (data.size > MOST_BYTES) throw check.wrongValue(name, "is over 2 GiB; simplify the model");
  return new Uint8Array(await data.arrayBuffer());
}
