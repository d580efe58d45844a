// The meshes, rays and points that both libraries are given.

import { readFile } from "node:fs/promises";
import { basename } from "node:path";

import { Scene } from "planecast";
import { Box3, BufferAttribute, BufferGeometry, Vector3 } from "three";

import { seeded, torus } from "../tests/shapes.js";

/** A mesh in float32, centred on zero. */
export class Model {
  constructor(name, positions, indices) {
    const box = new Box3().setFromArray(positions);
    const centre = box.getCenter(new Vector3()).toArray();
    this.name = name;
    this.positions = Float32Array.from(positions, (it, at) => it - centre[at % 3]);
    this.indices = indices;
    this.triangles = indices.length / 3;
    this.size = box.getSize(new Vector3());
    this.radius = this.size.length() / 2;
  }

  /** All the meshes of a file, as one. */
  static async read(path) {
    const scene = await Scene.load(basename(path), await readFile(path));
    const [positions, indices] = [[], []];
    for (const id of scene.ids()) {
      const [mesh, base] = [scene.mesh(id), positions.length / 3];
      mesh.positions.forEach((it) => positions.push(it));
      mesh.indices.forEach((it) => indices.push(base + it));
    }
    scene.dispose();
    return new Model(basename(path), positions, Uint32Array.from(indices));
  }

  /** A rippled ring of 2·side² triangles. */
  static ring(side) {
    const [positions, indices] = torus(side);
    const ripple = (it, at) => it + 0.05 * Math.sin(9 * positions[at % 3 ? at - 1 : at + 2]);
    return new Model("ring", positions.map(ripple), indices);
  }

  /** It has its own index, since three-mesh-bvh reorders that. */
  geometry() {
    return new BufferGeometry()
      .setAttribute("position", new BufferAttribute(this.positions, 3))
      .setIndex(new BufferAttribute(this.indices.slice(), 1));
  }

  async scene() {
    const scene = await Scene.create();
    scene.addMesh(this.positions, this.indices);
    return scene;
  }

  /** Each position once, however many vertices have it. */
  vertices() {
    const distinct = new Map();
    for (let at = 0; at < this.positions.length; at += 3) {
      const vertex = new Vector3().fromArray(this.positions, at);
      distinct.set(vertex.toArray().join(), vertex);
    }
    return [...distinct.values()];
  }

  /** Points spread evenly through its box. */
  points(count, seed) {
    const random = seeded(seed);
    const coordinate = (_, at) => (random() - 0.5) * this.size.getComponent(at % 3);
    return Float32Array.from({ length: 3 * count }, coordinate);
  }
}

/** Unit vectors spread evenly over the sphere. */
export function directions(count, seed) {
  const [random, all] = [seeded(seed), new Float32Array(3 * count)];
  for (let at = 0; at < count; at++) {
    const [z, turn] = [2 * random() - 1, 2 * Math.PI * random()];
    const reach = Math.sqrt(1 - z * z);
    all.set([reach * Math.cos(turn), reach * Math.sin(turn), z], 3 * at);
  }
  return all;
}
