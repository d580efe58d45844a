import { type Vec3, lerp, sub } from "./vector.js";

/** An axis-aligned box. */
export interface Bounds {
  readonly min: Vec3;
  readonly max: Vec3;
}

export const centre = ({ min, max }: Bounds): Vec3 => lerp(min, max, 0.5);
export const extent = ({ min, max }: Bounds): Vec3 => sub(max, min);
export const diagonal = (bounds: Bounds): number => Math.hypot(...extent(bounds));

export function corners({ min, max }: Bounds): Vec3[] {
  const ends = [min, max];
  return ends.flatMap(([x]) => ends.flatMap(([, y]) => ends.map(([, , z]): Vec3 => [x, y, z])));
}
