/** One ray at one mesh, through its `BoundsTree`. Nothing is allocated but the intersections. */

import { FrontSide } from "three";
import type { Intersection, Material, Matrix4, Mesh, Raycaster } from "three";

import { type BoundsTree, heap } from "./bounds-tree.js";
import { cornerCount } from "./geometry.js";
import { endOf, groupsOf, materialOf, startOf } from "./groups.js";
import { MARGIN, Probe } from "./probe.js";

/** Places among the numbers of a hit, as `src/tree.rs` writes them. */
const [PRIMITIVE, U, V, NUMBERS_IN_A_HIT] = [0, 1, 2, 3];

const probe = new Probe();

/** Whether all that is drawn are triangles of the tree, which start at every third corner. */
export function drawsWholeTriangles(mesh: Mesh): boolean {
  for (const group of groupsOf(mesh)) {
    if (startOf(group, mesh.geometry.drawRange) % 3 !== 0) return false;
  }
  return true;
}

/** Adds the intersections of a mesh, or of one of its instances, to `found`. */
export function pick(
  tree: BoundsTree,
  mesh: Mesh,
  matrixWorld: Matrix4,
  raycaster: Raycaster,
  found: Intersection[],
): void {
  if (!tree.mayMeet(raycaster.ray, matrixWorld)) return;
  probe.aim(raycaster.ray, mesh, matrixWorld);
  const scale = raycaster.near > 0 || raycaster.far < Infinity ? probe.scale : 1;
  const near = (raycaster.near / scale) * (1 - MARGIN);
  const far = (raycaster.far / scale) * (1 + MARGIN);
  const cullsBack = (mesh.material as Material).side === FrontSide;

  if (raycaster.firstHitOnly) {
    const first = tree.cast(probe.ray, near, far, cullsBack, false);
    if (countAt(first) === 0 || take(first + 1, mesh, raycaster, found)) return;
    // That triangle is not drawn, or not from this side. One behind it may be.
  }
  const list = tree.cast(probe.ray, near, far, cullsBack, true);
  for (let hit = 0, count = countAt(list); hit < count; hit++) {
    const isTaken = take(list + 1 + hit * NUMBERS_IN_A_HIT, mesh, raycaster, found);
    if (isTaken && raycaster.firstHitOnly) return;
  }
}

function countAt(list: number): number {
  return list < 0 ? 0 : heap.numbers[list];
}

/** Adds an intersection for each group that draws a hit's triangle. Says whether any does. */
function take(hit: number, mesh: Mesh, raycaster: Raycaster, found: Intersection[]): boolean {
  const { numbers } = heap;
  const { geometry } = mesh;
  const corner = 3 * numbers[hit + PRIMITIVE];
  const before = found.length;
  probe.select(corner, numbers[hit + U], numbers[hit + V]);
  for (const group of groupsOf(mesh)) {
    if (corner < startOf(group, geometry.drawRange)) continue;
    if (corner >= endOf(group, geometry.drawRange, cornerCount(geometry))) continue;
    const material = materialOf(mesh, group);
    const intersection =
      material && probe.intersect(material.side, group.materialIndex ?? 0, raycaster);
    if (!intersection) continue;
    found.push(intersection);
    if (raycaster.firstHitOnly) break;
  }
  return found.length > before;
}
