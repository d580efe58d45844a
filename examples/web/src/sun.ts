/** The sun study: the hours of direct sun at an equinox. */

import type { CastOptions } from "planecast";

import type { Model } from "./model.js";
import type { Samples } from "./surface.js";
import { type Up, fromCompass } from "./up.js";
import { type Vec3, radians } from "./vector.js";

export const LATITUDE = 50;
export const DAYLIGHT_HOURS = 12;
/** One for each quarter of an hour. */
export const SUNS = 48;

/** Towards the sun, so many hours after it rises. At an equinox it follows the celestial equator. */
export function sunAt(up: Up, hours: number): Vec3 {
  const [angle, latitude] = [(Math.PI * hours) / DAYLIGHT_HOURS, radians(LATITUDE)];
  const height = Math.sin(angle);
  return fromCompass(up, [
    Math.cos(angle),
    -height * Math.sin(latitude),
    height * Math.cos(latitude),
  ]);
}

export function sunHours(
  { scene, up }: Model,
  { points, normals }: Samples,
  options: CastOptions,
  suns = SUNS,
): Promise<Float32Array> {
  const hours = DAYLIGHT_HOURS / suns;
  const directions = Array.from({ length: suns }, (_, at) => sunAt(up, (at + 0.5) * hours));
  return scene.exposure(points, directions, { ...options, normals, weights: hours });
}
