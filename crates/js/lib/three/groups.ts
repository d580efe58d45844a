/** Which triangles a mesh draws, and with which material. */

import type { GeometryGroup, Material, Mesh } from "three";

/** A group or a draw range, in corners. */
export interface Range {
  start: number;
  count: number;
}

const EVERYTHING: GeometryGroup[] = [{ start: 0, count: Infinity, materialIndex: 0 }];

/** A lone material draws every triangle, whatever the geometry's groups. */
export function groupsOf({ geometry, material }: Mesh): readonly GeometryGroup[] {
  return Array.isArray(material) ? geometry.groups : EVERYTHING;
}

export function materialOf({ material }: Mesh, group: GeometryGroup): Material | undefined {
  return Array.isArray(material) ? material[group.materialIndex ?? 0] : material;
}

/** The first corner of a group that is drawn. */
export function startOf(group: Range, drawRange: Range): number {
  return Math.max(group.start, drawRange.start);
}

/** The triangles of a group that are drawn start before this corner. */
export function endOf(group: Range, drawRange: Range, corners: number): number {
  return Math.min(group.start + group.count, drawRange.start + drawRange.count, corners - 2);
}
