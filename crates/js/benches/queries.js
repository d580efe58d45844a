// The timed queries. `ours` answers all of a job, and `theirs` its first `count`. Both give distances.

import * as planecast from "planecast/three";
import { DoubleSide, Mesh, Ray, Raycaster, Vector3 } from "three";
import * as peer from "three-mesh-bvh";

import { directions } from "./models.js";

/** How many radii from a model's centre a camera stands. At 50°, the model then fills its view. */
const CAMERA_DISTANCE = 2.5;

/** From anywhere in the model's box, in any direction. */
export const rays = (options) => ({
  title: `Scattered rays in a batch${options ? ", with no points or normals from planecast" : ""}`,
  count: 100_000,
  prepare(model, scene) {
    const [from, along] = [model.points(this.count, 1), directions(this.count, 2)];
    const ray = new Ray();
    return {
      ours: async () => (await scene.nearest(from, along, options)).t,
      theirs(setting) {
        const tree = new peer.MeshBVH(model.geometry(), setting);
        return (count) => {
          const distances = new Float64Array(count);
          for (let at = 0; at < count; at++) {
            ray.origin.fromArray(from, 3 * at);
            ray.direction.fromArray(along, 3 * at);
            distances[at] = tree.raycastFirst(ray, DoubleSide)?.distance ?? Infinity;
          }
          return distances;
        };
      },
    };
  },
});

/** From anywhere in the model's box. */
export const closest = {
  title: "Closest points in a batch",
  count: 20_000,
  prepare(model, scene) {
    const [points, point, found] = [model.points(this.count, 3), new Vector3(), {}];
    return {
      ours: async () => (await scene.closest(points)).distance,
      theirs(options) {
        const tree = new peer.MeshBVH(model.geometry(), options);
        return (count) => {
          const distances = new Float64Array(count);
          for (let at = 0; at < count; at++) {
            point.fromArray(points, 3 * at);
            distances[at] = tree.closestPointToPoint(point, found).distance;
          }
          return distances;
        };
      },
    };
  },
};

/**
 * From cameras all round, towards anywhere in the box of a mesh with normals and three.js's default
 * material. The answer is the sum of the distances of the intersections.
 */
export const picks = (firstHitOnly) => ({
  title: `Single picks of ${firstHitOnly ? "the first hit" : "every hit"}`,
  count: 40_000,
  prepare(model) {
    const from = directions(this.count, 4).map((it) => it * CAMERA_DISTANCE * model.radius);
    const targets = model.points(this.count, 5);
    const raycaster = Object.assign(new Raycaster(), { firstHitOnly });
    const { origin, direction } = raycaster.ray;
    const picker = (library, options) => {
      const mesh = Object.assign(new Mesh(model.geometry()), {
        raycast: library.acceleratedRaycast,
      });
      mesh.geometry.computeVertexNormals();
      library.computeBoundsTree.call(mesh.geometry, options);
      return (count) => {
        const distances = new Float64Array(count);
        for (let at = 0; at < count; at++) {
          origin.fromArray(from, 3 * at);
          direction
            .fromArray(targets, 3 * at)
            .sub(origin)
            .normalize();
          for (const hit of raycaster.intersectObject(mesh)) distances[at] += hit.distance;
        }
        return distances;
      };
    };
    return { ours: picker(planecast), theirs: (options) => picker(peer, options) };
  },
});
