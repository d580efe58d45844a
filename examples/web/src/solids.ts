/** The meshes that the town is made of. Each is a list of triangles' corners, with z up. */

import { type Vec3, add, lerp, normalize, scale, vectorAt } from "./vector.js";

export type Mesh = Vec3[];

/** Half the lengths of a level rectangle's sides. */
export type HalfSize = readonly [x: number, y: number];

/** A box, a gable or a spire, as `top` is the same as `base`, a line or a point. */
export function frustum(foot: Vec3, base: HalfSize, height: number, top = base): Mesh {
  const ring = ([x, y]: HalfSize, z: number): Vec3[] =>
    [0, 1, 2, 3].map((at) => add(foot, [at % 3 ? x : -x, at < 2 ? -y : y, z]));
  const [low, high] = [ring(base, 0), ring(top, height)];
  const sides = low.map((_, at) => [low[at], low[(at + 1) % 4], high[(at + 1) % 4], high[at]]);
  return [[...low].reverse(), high, ...sides]
    .flatMap(([a, b, c, d]) => [
      [a, b, c],
      [a, c, d],
    ])
    .filter((triangle) => new Set(triangle.map(String)).size === 3)
    .flat();
}

/** An octahedron, subdivided onto the unit sphere: 8 × 4^`levels` triangles. */
export function sphere(levels: number): Mesh {
  const equator = [1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0];
  const pole: Vec3 = [0, 0, 1];
  return [0, 1, 2, 3].flatMap((at) => {
    const [a, b] = [vectorAt(equator, at), vectorAt(equator, (at + 1) % 4)];
    return [...subdivide([a, b, pole], levels), ...subdivide([b, a, scale(pole, -1)], levels)];
  });
}

function subdivide([a, b, c]: Mesh, levels: number): Mesh {
  if (levels === 0) return [a, b, c];
  const [ab, bc, ca] = [lerp(a, b, 0.5), lerp(b, c, 0.5), lerp(c, a, 0.5)].map(normalize);
  const quarters = [
    [a, ab, ca],
    [ab, b, bc],
    [ca, bc, c],
    [ab, bc, ca],
  ];
  return quarters.flatMap((it) => subdivide(it, levels - 1));
}
