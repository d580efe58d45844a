/** The triangles of a mirror's shape, as stretches of a geometry's corners. */

import { BackSide, type BufferGeometry, type Mesh, type Side } from "three";

import { cornerCount, vertexAt } from "./geometry.js";
import { type Range, endOf, groupsOf, materialOf, startOf } from "./groups.js";

/** What is drawn of a group. */
export interface Span {
  /** The first corner. */
  start: number;
  triangles: number;
  materialIndex: number;
  side: Side;
}

export function spansOf(mesh: Mesh, drawRange: Range, visibleOnly: boolean): Span[] {
  const spans = [];
  for (const group of groupsOf(mesh)) {
    const material = materialOf(mesh, group);
    const start = startOf(group, drawRange);
    const triangles = Math.ceil((endOf(group, drawRange, cornerCount(mesh.geometry)) - start) / 3);
    if (triangles > 0 && material && (material.visible || !visibleOnly)) {
      spans.push({
        start,
        triangles,
        materialIndex: group.materialIndex ?? 0,
        side: material.side,
      });
    }
  }
  return spans;
}

/** Queries can cull only back faces, so what is seen from behind has its last two corners swapped. */
export function isFlipped(span: Span): boolean {
  return span.side === BackSide;
}

/** Spans of one geometry with the same key have the same `indicesOf`. */
export function keyOf(spans: readonly Span[]): string {
  return spans.reduce(
    (key, it) => `${key}${it.start}${isFlipped(it) ? "-" : "+"}${it.triangles} `,
    "",
  );
}

export function indicesOf(geometry: BufferGeometry, spans: readonly Span[]): Uint32Array {
  const indices = new Uint32Array(3 * spans.reduce((sum, it) => sum + it.triangles, 0));
  let at = 0;
  for (const span of spans) {
    const [second, third] = isFlipped(span) ? [2, 1] : [1, 2];
    for (let corner = span.start; corner < span.start + 3 * span.triangles; corner += 3) {
      indices[at++] = vertexAt(geometry, corner);
      indices[at++] = vertexAt(geometry, corner + second);
      indices[at++] = vertexAt(geometry, corner + third);
    }
  }
  return indices;
}

/** The span that holds a triangle of `indicesOf`, and the triangle's first corner in the geometry. */
export function locate(spans: readonly Span[], primitive: number): [Span, number] | null {
  for (const span of spans) {
    if (primitive < span.triangles) return [span, span.start + 3 * primitive];
    primitive -= span.triangles;
  }
  return null;
}
