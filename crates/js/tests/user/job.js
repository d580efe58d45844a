// A user's program, which needs each module. install.test.js also checks it against the types.

import { Scene } from "planecast";
import { Mirror, acceleratedRaycast, computeBoundsTree } from "planecast/three";
import { BoxGeometry, BufferGeometry, Mesh, Raycaster, Vector3 } from "three";

BufferGeometry.prototype.computeBoundsTree = computeBoundsTree;
Mesh.prototype.raycast = acceleratedRaycast;

export async function job() {
  const [from, down] = [new Vector3(0.25, 0.25, 5), new Vector3(0, 0, -1)];
  const [crate, raycaster] = [new Mesh(new BoxGeometry(2, 2, 2)), new Raycaster(from, down)];
  crate.geometry.computeBoundsTree();
  raycaster.firstHitOnly = true;
  const mirror = await Mirror.create(crate);
  const sail = await Scene.load("sail.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  // @ts-expect-error -- the types are not `any`
  await sail.any(from, down, { far: 1 }).catch(() => {});
  return [
    raycaster.intersectObject(crate).map((it) => it.distance),
    [...(await mirror.scene.count(from, down))],
    [...(await sail.nearest(from, down)).t],
  ];
}
