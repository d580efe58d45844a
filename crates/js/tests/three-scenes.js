// Seeded three.js scenes and rays, and the comparison with three.js's own answers.

import assert from "node:assert/strict";

import * as THREE from "three";

import { seeded } from "./shapes.js";

export const SIDES = [THREE.FrontSide, THREE.BackSide, THREE.DoubleSide];

export const material = (side = THREE.DoubleSide) => new THREE.MeshBasicMaterial({ side });

export const vector = (x, y, z) => new THREE.Vector3(x, y, z);

const within = (random, size) =>
  vector(random(), random(), random())
    .subScalar(0.5)
    .multiplyScalar(2 * size);

/** 512 triangles within 2 of zero, with normals and two sets of texture coordinates. */
export function knot() {
  const geometry = new THREE.TorusKnotGeometry(1, 0.4, 32, 8);
  const uv1 = geometry.attributes.uv.array.map((it) => it * it);
  return geometry.setAttribute("uv1", new THREE.BufferAttribute(uv1, 2));
}

/** Gives an object any place, turn and stretch. Half the time it is mirrored. */
export function place(object, random, spread = 1) {
  object.position.copy(within(random, spread));
  object.rotation.setFromVector3(within(random, Math.PI));
  object.scale.copy(within(random, 0.4).addScalar(1));
  if (random() < 0.5) object.scale.y *= -1;
  object.updateMatrixWorld();
  return object;
}

export const anyMatrix = (random, spread) => place(new THREE.Object3D(), random, spread).matrix;

export function instanced(geometry, count, random) {
  const mesh = new THREE.InstancedMesh(geometry, material(THREE.FrontSide), count);
  for (let at = 0; at < count; at++) mesh.setMatrixAt(at, anyMatrix(random, 2));
  return place(mesh, random);
}

/** Instances 0 to 5 of two geometries. Instance 1 is deleted, and 2 is hidden. */
export function batched(random) {
  const batch = new THREE.BatchedMesh(8, 1000, 3000, material(THREE.FrontSide));
  const shapes = [new THREE.BoxGeometry(), new THREE.TorusGeometry(1, 0.4, 8, 12)];
  const ids = shapes.map((it) => batch.addGeometry(it));
  for (let at = 0; at < 6; at++)
    batch.setMatrixAt(batch.addInstance(ids[at % 2]), anyMatrix(random, 2));
  batch.deleteInstance(1).setVisibleAt(2, false);
  return place(batch, random);
}

/** Its one target, at rest, moves positions and normals. */
export function morphed() {
  const geometry = knot();
  for (const name of ["position", "normal"]) {
    const target = geometry.attributes[name].clone();
    geometry.morphAttributes[name] = [target.applyMatrix4(new THREE.Matrix4().makeRotationX(0.8))];
  }
  return new THREE.Mesh(geometry, material());
}

/** Its upper half follows its second bone, which is bent. */
export function skinned() {
  const geometry = knot();
  const { position } = geometry.attributes;
  const [indices, weights] = [[], []];
  for (let at = 0; at < position.count; at++) {
    const weight = THREE.MathUtils.smoothstep(position.getY(at), -1, 1);
    indices.push(0, 1, 0, 0);
    weights.push(1 - weight, weight, 0, 0);
  }
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(indices, 4));
  geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(weights, 4));
  const [mesh, bones] = [
    new THREE.SkinnedMesh(geometry, material()),
    [new THREE.Bone(), new THREE.Bone()],
  ];
  mesh.add(bones[0].add(bones[1])).bind(new THREE.Skeleton(bones));
  bones[1].rotation.z = 0.7;
  mesh.updateMatrixWorld();
  return mesh;
}

/** Meshes that differ in how their triangles are stored or drawn, by name. */
export function variedMeshes() {
  const withPosition = (make) => {
    const geometry = knot();
    return geometry.setAttribute("position", make(geometry.attributes.position.array));
  };
  const interleave = (array, Type, scale) => {
    const padded = Type.from({ length: (array.length / 3) * 5 }, (_, at) =>
      at % 5 < 2 ? 9 : scale * array[3 * Math.floor(at / 5) + (at % 5) - 2],
    );
    return new THREE.InterleavedBufferAttribute(
      new THREE.InterleavedBuffer(padded, 5),
      3,
      2,
      scale > 1,
    );
  };
  const grouped = (...groups) => {
    const geometry = knot();
    for (const group of groups) geometry.addGroup(...group);
    return geometry;
  };
  const ranged = (geometry, start, count) =>
    Object.assign(geometry, { drawRange: { start, count } });
  const thirds = [
    [0, 510, 2],
    [510, 510, 0],
    [1020, Infinity, 1],
  ];
  const sides = SIDES.map(material);
  const cases = {
    "front side": [knot(), sides[0]],
    "back side": [knot(), sides[1]],
    "double side": [knot()],
    "no index": [knot().toNonIndexed()],
    "positions alone": [
      knot().deleteAttribute("uv").deleteAttribute("uv1").deleteAttribute("normal"),
    ],
    interleaved: [withPosition((it) => interleave(it, Float32Array, 1))],
    "interleaved and normalised": [withPosition((it) => interleave(it, Int16Array, 16000))],
    quantised: [
      withPosition(
        (it) =>
          new THREE.Int8BufferAttribute(
            it.map((x) => Math.round(20 * x)),
            3,
          ),
      ),
      sides[2],
      1 / 20,
    ],
    "half floats": [
      withPosition((it) => {
        const halves = new THREE.Float16BufferAttribute(it.length, 3);
        it.forEach((_, at) => at % 3 || halves.setXYZ(at / 3, ...it.subarray(at, at + 3)));
        return halves;
      }),
    ],
    groups: [grouped(...thirds), sides],
    "groups with one material": [grouped([0, 300, 1]), sides[0]],
    "groups that overlap and leave gaps": [grouped([600, 600, 2], [300, 600, 0]), sides],
    "a draw range": [ranged(knot(), 300, 900)],
    "a draw range that ends within a triangle": [ranged(knot().toNonIndexed(), 0, 700)],
    "a draw range that starts within a triangle": [ranged(knot(), 302, 900)],
    "groups in a draw range": [ranged(grouped(...thirds), 300, 900), sides],
  };
  return Object.entries(cases).map(([name, [geometry, materials = sides[2], scale = 1]]) => {
    const mesh = new THREE.Mesh(geometry, materials);
    mesh.scale.setScalar(scale);
    return [name, mesh];
  });
}

/** From inside a scene and from outside it, towards `centre`. Every third has a `near` and a `far`. */
export function raycasters(count, { seed = 7, centre = vector(0, 0, 0), size = 1.5 } = {}) {
  const random = seeded(seed);
  return Array.from({ length: count }, (_, at) => {
    const [origin, target] = [within(random, size * (at % 2 ? 1 : 5)), within(random, size)];
    const distance = origin.distanceTo(target);
    const range = at % 3 ? [] : [distance * random(), distance * (1 + random() / 4)];
    const direction = target.sub(origin).normalize();
    return new THREE.Raycaster(origin.add(centre), direction, ...range);
  });
}

/** three.js keeps its bounding spheres whatever changes, and would then miss. */
export function forgetBounds(root) {
  root.traverse((it) => {
    if (it.geometry) it.geometry.boundingSphere = null;
    if (it.boundingSphere) it.boundingSphere = null;
  });
}

/** Every field must be the same, to the last bit. */
export function assertSame(actual, expected) {
  const plain = (list) =>
    list
      .map((it) => ({ ...it, object: it.object.id }))
      .sort((a, b) => a.distance - b.distance || a.face?.materialIndex - b.face?.materialIndex);
  assert.deepEqual(plain(actual), plain(expected));
}

/** Holds `ours` to `theirs`, with `firstHitOnly` and without. Enough of the rays must hit. */
export function assertAgree(ours, theirs, rays = raycasters(120)) {
  let hits = 0;
  for (const raycaster of rays) {
    const expected = theirs(raycaster);
    assertSame(ours(Object.assign(raycaster, { firstHitOnly: false })), expected);
    const [first] = ours(Object.assign(raycaster, { firstHitOnly: true }));
    // Groups that overlap tie.
    const ties = expected.filter((it) => it.distance === expected[0].distance);
    const twin =
      ties.find((it) => it.face?.materialIndex === first?.face?.materialIndex) ?? ties[0];
    assertSame(first ? [first] : [], twin ? [twin] : []);
    hits += Math.sign(expected.length);
  }
  assert.ok(hits >= rays.length / 20, `only ${hits} rays hit`);
}
