/** Reads a `BufferGeometry`. A corner is a place in its index, or a vertex if it has none. */

import type { BufferAttribute, BufferGeometry, InterleavedBufferAttribute } from "three";

import { Watch } from "./watch.js";

export type Attribute = BufferAttribute | InterleavedBufferAttribute;

export function cornerCount({ index, attributes }: BufferGeometry): number {
  return attributes.position ? (index ?? attributes.position).count : 0;
}

export function vertexAt({ index }: BufferGeometry, corner: number): number {
  return index ? index.getX(corner) : corner;
}

/** The positions of the vertices from `first` up to `end`, as three.js reads them. */
export function positionsOf(
  geometry: BufferGeometry,
  first: number,
  end: number,
): Float32Array | Float64Array {
  const position = geometry.attributes.position;
  const { array, itemSize } = position;
  if (array instanceof Float32Array && itemSize === 3 && !("data" in position)) {
    return array.subarray(3 * first, 3 * end);
  }
  const positions = new Float64Array(3 * (end - first));
  for (let vertex = first, at = 0; vertex < end; vertex++) {
    positions[at++] = position.getX(vertex);
    positions[at++] = position.getY(vertex);
    positions[at++] = position.getZ(vertex);
  }
  return positions;
}

/** It rises with each `needsUpdate`. */
export function versionOf(attribute: Attribute): number {
  return "data" in attribute ? attribute.data.version : attribute.version;
}

/** Says what the tree of a geometry needs, each time that it is asked. */
export class GeometryWatch {
  readonly #topology = new Watch();
  readonly #vertices = new Watch();

  needs(geometry: BufferGeometry): "rebuild" | "refit" | null {
    const index = geometry.index;
    const position = geometry.attributes.position as Attribute | undefined;
    // Another attribute may hold other triangles altogether, which a refitted tree would suit badly.
    this.#topology.see(position);
    this.#topology.see(position?.count);
    this.#topology.see(index);
    this.#topology.see(index?.version);
    this.#vertices.see(position?.array);
    this.#vertices.see(position && versionOf(position));
    const hasMoved = this.#vertices.settle();
    return this.#topology.settle() ? "rebuild" : hasMoved ? "refit" : null;
  }
}
