// Meshes and rays for the tests. It runs in Node and in a browser.

/** Numbers from 0 up to 1, the same each time. */
export function seeded(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** So many triples within `size` of zero on each axis. */
export function scatter(count, size, seed = 1) {
  const random = seeded(seed);
  return Float32Array.from({ length: 3 * count }, () => size * (2 * random() - 1));
}

/** A closed ring about z, of radii 2 and 1, with 2·rings·sides triangles. */
export function torus(rings, sides = rings) {
  const [positions, indices] = [new Float32Array(3 * rings * sides), []];
  const at = (ring, side) => (ring % rings) * sides + (side % sides);
  for (let ring = 0; ring < rings; ring++) {
    for (let side = 0; side < sides; side++) {
      const [u, v] = [(2 * Math.PI * ring) / rings, (2 * Math.PI * side) / sides];
      const reach = 2 + Math.cos(v);
      positions.set([reach * Math.cos(u), reach * Math.sin(u), Math.sin(v)], 3 * at(ring, side));
      const [a, b] = [at(ring, side), at(ring + 1, side)];
      const [c, d] = [at(ring + 1, side + 1), at(ring, side + 1)];
      indices.push(a, b, c, a, c, d);
    }
  }
  return [positions, Uint32Array.from(indices)];
}

/** A triangle at z = 3 that faces up. */
export const ROOF = [0, 0, 3, 4, 0, 3, 0, 4, 3];

export const moved = (x, y, z) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];

/** Gives a scene one of each kind of shape. */
export function furnish(scene) {
  scene.addMesh(...torus(24));
  scene.addPlane([0, 0, 1, 4]);
  scene.addSphere(0.7, { transmittance: 0.5 });
  scene.addBox([1, 2, 1], { transform: moved(0, 0, 2.5) });
  scene.addCapsule(0.3, 2, { transform: moved(3, 3, 0) });
  scene.addRect([2, 1], { transform: moved(-3, -3, 1) });
  scene.addHeightfield(scatter(12, 0.3), 6, { transform: moved(-3, -3, -3) });
  return scene;
}

/** A call of each query, with each kind of source. `options` go to them all. */
export function everyQuery({ Camera, Fan, Grid }, scene, count, options) {
  const [from, along, few] = [scatter(count, 3.5, 1), scatter(count, 1, 2), scatter(20, 3.5, 3)];
  const camera = Camera.lookAt([6, 5, 7], [0, 0, 0], 64, Math.ceil(count / 64), { up: [0, 0, 1] });
  const sky = scatter(Math.ceil(count / 20), 1, 4);
  const fan = new Fan(few, sky, { normals: scatter(20, 1, 5), weights: 0.5 });
  const grid = new Grid([-3, -3, -2], [3.1, 3.2, 2.3], [9, 8, Math.ceil(count / 72)]);
  const ignore = Array.from({ length: count }, (_, at) => (at % 3) - 1);
  return {
    nearest: () => scene.nearest(from, along, options),
    filtered: () => scene.nearest(from, along, { ...options, ignore, tMax: 4 }),
    spheres: () => scene.ranges(from, along, { ...options, radius: 0.1 }),
    pixels: () => scene.nearest(camera, { ...options, include: ["depth", "spawn"] }),
    screen: () => scene.any(camera.points(scatter(2 * count, 60).map(Math.abs)), options),
    fan: () => scene.ranges(fan, options),
    count: () => scene.count(from, along, options),
    all: () => scene.all(from, along, options),
    sum: () => scene.sum(fan, options),
    blocked: () => scene.blocked(few, sky, { ...options, everyPair: true }),
    contains: () => scene.contains(grid, options),
    closest: () => scene.closest(from, options),
    distance: () => scene.distance(from, { ...options, signed: true }),
    overlaps: () => scene.overlaps(from, 0.8, options),
    exposure: () => scene.exposure(few, sky, { ...options, normals: [0, 0, 1], cosine: true }),
    plane: () => scene.castPlane([0, 0.6, 0.8, 1], from, along, options),
  };
}

/** The text of a model of `ROOF`, whose numbers are in the file at `uri` as float32. */
export function gltf(uri, name = "Roof") {
  const accessor = { bufferView: 0, componentType: 5126, count: 3, type: "VEC3" };
  return JSON.stringify({
    asset: { version: "2.0" },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0, name }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ ...accessor, min: [0, 0, 3], max: [4, 4, 3] }],
    bufferViews: [{ buffer: 0, byteLength: 36 }],
    buffers: [{ uri, byteLength: 36 }],
  });
}
