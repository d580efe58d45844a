/**
 * planecast for three.js. `acceleratedRaycast` speeds up a `Raycaster`, as three-mesh-bvh's does.
 * `Mirror` follows a tree of objects, for batches.
 */

export { BoundsTree } from "./bounds-tree.js";
export { cameraOf } from "./camera.js";
export {
  AVERAGE,
  type BoundsTreeOptions,
  CENTER,
  SAH,
  acceleratedRaycast,
  computeBatchedBoundsTree,
  computeBoundsTree,
  disposeBatchedBoundsTree,
  disposeBoundsTree,
} from "./drop-in.js";
export { Mirror, type MirrorOptions } from "./mirror.js";
export type { Source } from "./replica.js";
