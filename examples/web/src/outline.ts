/** From a polygon in the world to its outline in the picture. */

import { type Vec3, dot, lerp } from "./vector.js";
import type { Pixel, View } from "./view.js";

/** The planes lie a little outside the picture, so the edges that clipping adds are not seen. */
const GUARD = 1.05;
/** In clip space. They meet at the eye, so together they also cut off all that is behind it. */
const SIDES: readonly Vec3[] = [
  [1, 0, GUARD],
  [-1, 0, GUARD],
  [0, 1, GUARD],
  [0, -1, GUARD],
];

export function outline(view: View, polygon: Vec3[]): Pixel[] {
  const corners = polygon.map((it) => view.toClip(it));
  return SIDES.reduce(clip, corners).map((it) => view.toPixel(it));
}

/** A step of Sutherland and Hodgman's algorithm. */
function clip(polygon: Vec3[], plane: Vec3): Vec3[] {
  return polygon.flatMap((from, at) => {
    const to = polygon[(at + 1) % polygon.length];
    const [start, end] = [dot(from, plane), dot(to, plane)];
    const crossing = start > 0 !== end > 0 ? [lerp(from, to, start / (start - end))] : [];
    return start > 0 ? [from, ...crossing] : crossing;
  });
}
