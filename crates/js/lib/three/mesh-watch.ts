/** Lets an update pass quickly over the meshes that have not changed, which are most of them. */

import type { InstancedMesh, Mesh } from "three";

import { cornerCount } from "./geometry.js";
import { groupsOf, materialOf } from "./groups.js";
import { isBatched, isInstanced } from "./kinds.js";
import { isPosable } from "./pose.js";
import { Watch } from "./watch.js";

/** Watches which triangles a mesh draws, and where. Its vertices are for its trees to watch. */
export class MeshWatch {
  readonly #watch = new Watch();
  #instances = new Float64Array(0);

  /** Whether the mesh may have changed since the last call. */
  hasChanged(mesh: Mesh, layers: number): boolean {
    // A batch keeps what would tell to itself.
    if (isBatched(mesh)) return true;
    const [watch, { geometry }] = [this.#watch, mesh];
    watch.see(layers);
    watch.see(isPosable(mesh));
    watch.see(geometry);
    watch.see(cornerCount(geometry));
    watch.see(geometry.drawRange.start);
    watch.see(geometry.drawRange.count);
    for (const group of groupsOf(mesh)) {
      const material = materialOf(mesh, group);
      watch.see(group.start);
      watch.see(group.count);
      watch.see(group.materialIndex);
      watch.see(material?.side);
      watch.see(material?.visible);
    }
    for (const element of mesh.matrixWorld.elements) watch.see(element);
    const haveMoved = isInstanced(mesh) && this.#haveMoved(mesh);
    return watch.settle() || haveMoved;
  }

  /** It compares the numbers, since a raycaster sees `setMatrixAt` without `needsUpdate`. */
  #haveMoved({ count, instanceMatrix: { array } }: InstancedMesh): boolean {
    const [seen, length] = [this.#instances, Math.min(16 * count, array.length)];
    let isSame = length === seen.length;
    for (let at = 0; isSame && at < length; at++) isSame = array[at] === seen[at];
    if (isSame) return false;
    this.#instances = new Float64Array(array.subarray(0, length));
    return true;
  }
}
