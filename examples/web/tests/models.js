// The files that the tests open. A model is given as its shapes' corners, by the shapes' names.

/** The triangles of a box between two corners. */
export function box(min, max) {
  const faces = ["0462", "1375", "0154", "2673", "0231", "4576"];
  const corner = (bits) => min.map((low, axis) => ((bits >> axis) & 1 ? max[axis] : low));
  return faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d].map(corner));
}

export const CUBE = { Cube: box([0, 0, 0], [1, 1, 1]) };

/** With z up, the mast is what stands highest. */
export const MAST = { Yard: box([-9, -9, 0], [9, 9, 1]), Mast: box([-1, -1, 1], [1, 1, 20]) };

export function mapped(shapes, move) {
  return Object.fromEntries(Object.entries(shapes).map(([name, it]) => [name, it.map(move)]));
}

export const yUp = (shapes) => mapped(shapes, ([x, y, z]) => [x, z, -y]);

export function obj(shapes) {
  const corner = (it, at) => `v ${it.join(" ")}\n${at % 3 === 2 ? "f -3 -2 -1\n" : ""}`;
  return Object.entries(shapes)
    .map(([name, corners]) => `o ${name}\n${corners.map(corner).join("")}`)
    .join("");
}

export function stl(shapes) {
  const corner = (it, at) =>
    `${at % 3 === 0 ? "facet normal 0 0 0 outer loop " : ""}vertex ${it.join(" ")}` +
    (at % 3 === 2 ? " endloop endfacet" : "");
  return ["solid", ...Object.values(shapes).flat().map(corner), "endsolid\n"].join("\n");
}

/** The JSON, and the buffer that it expects at `uri`. */
export function gltf(shapes, uri) {
  const [names, meshes] = [Object.keys(shapes), Object.values(shapes)];
  const buffer = Buffer.from(Float32Array.from(meshes.flat(2)).buffer);
  const accessor = ({ length: count }, at) => {
    const byteOffset = 12 * meshes.slice(0, at).flat().length;
    return { bufferView: 0, byteOffset, componentType: 5126, count, type: "VEC3" };
  };
  const json = JSON.stringify({
    asset: { version: "2.0" },
    nodes: names.map((name, mesh) => ({ name, mesh })),
    meshes: meshes.map((_, at) => ({ primitives: [{ attributes: { POSITION: at } }] })),
    accessors: meshes.map(accessor),
    bufferViews: [{ buffer: 0, byteLength: buffer.length }],
    buffers: [{ uri, byteLength: buffer.length }],
  });
  return [json, buffer];
}

export function glb(shapes) {
  const [text, buffer] = gltf(shapes);
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const word = (it) => Buffer.from(Uint32Array.of(it).buffer);
  const chunk = (type, data) => [word(data.length), Buffer.from(type), data];
  const body = Buffer.concat([...chunk("JSON", json), ...chunk("BIN\0", buffer)]);
  return Buffer.concat([Buffer.from("glTF"), word(2), word(12 + body.length), body]);
}
