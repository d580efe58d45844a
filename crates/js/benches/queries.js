// The timed queries. `ours` answers them all, and `theirs` the first `count`. Both give distances.

import { DoubleSide, Ray, Vector3 } from "three";

import { directions } from "./models.js";

export const rays = {
  title: "Scattered rays in a batch",
  count: 100_000,
  prepare(model, scene) {
    const [from, along] = [model.points(this.count, 1), directions(this.count, 2)];
    const ray = new Ray();
    return {
      ours: async () => (await scene.nearest(from, along)).t,
      theirs: (tree, count) => {
        const distances = new Float64Array(count);
        for (let at = 0; at < count; at++) {
          ray.origin.fromArray(from, 3 * at);
          ray.direction.fromArray(along, 3 * at);
          distances[at] = tree.raycastFirst(ray, DoubleSide)?.distance ?? Infinity;
        }
        return distances;
      },
    };
  },
};

export const closest = {
  title: "Closest points in a batch",
  count: 10_000,
  prepare(model, scene) {
    const [points, point, found] = [model.points(this.count, 3), new Vector3(), {}];
    return {
      ours: async () => (await scene.closest(points)).distance,
      theirs: (tree, count) => {
        const distances = new Float64Array(count);
        for (let at = 0; at < count; at++) {
          distances[at] = tree.closestPointToPoint(point.fromArray(points, 3 * at), found).distance;
        }
        return distances;
      },
    };
  },
};
