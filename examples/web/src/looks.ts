/** The ways to colour a surface. */

import type { Camera, CastOptions } from "planecast";

import type { Model } from "./model.js";
import { DAYLIGHT_HOURS, SUNS, sunAt, sunHours } from "./sun.js";
import { type Surface, visibleSurface } from "./surface.js";
import { fromCompass } from "./up.js";
import { type Vec3, clamp, dot, lerp, vectorAt } from "./vector.js";
import type { View } from "./view.js";

export interface Manner {
  /** Whether speed matters more than accuracy. */
  isPreview: boolean;
  options: CastOptions;
}

interface Shot extends Manner {
  model: Model;
  view: View;
}

/** Gives the colour of a surface's sample, in sRGB from 0 to 255. */
type Shader = (sample: number) => Vec3;

export type Look = (surface: Surface, shot: Shot) => Promise<Shader>;

/** From no sun to a whole day's. Its lightness rises steadily. */
export const RAMP: readonly Vec3[] = [
  [30, 22, 84],
  [98, 36, 132],
  [174, 56, 118],
  [232, 104, 76],
  [250, 174, 60],
  [252, 240, 160],
];

const PREVIEW_SUNS = 6;

/** An afternoon sun with shadows, the sky, and a lamp at the eye for what neither reaches. */
const shaded: Look = async ({ points, normals, shapes }, { model, view, options }) => {
  const [sun, zenith] = [sunAt(model.up, 8), fromCompass(model.up, [0, 0, 1])];
  const direct = await model.scene.exposure(points, sun, { ...options, normals, cosine: true });
  return (sample) => {
    const [normal, albedo] = [vectorAt(normals, sample), model.colour(shapes[sample])];
    const fill = 0.44 + 0.1 * dot(normal, zenith) + 0.2 * dot(normal, view.basis.back);
    const key = direct[sample];
    // Sunlight is warm, and skylight cool.
    return [
      albedo[0] * (0.92 * fill + 0.58 * key),
      albedo[1] * (0.97 * fill + 0.52 * key),
      albedo[2] * (1.1 * fill + 0.36 * key),
    ];
  };
};

/** Not shaded, so that a colour can be read off the legend. */
const sunStudy: Look = async (surface, { model, isPreview, options }) => {
  const hours = await sunHours(model, surface, options, isPreview ? PREVIEW_SUNS : SUNS);
  return (sample) => {
    const place = (hours[sample] / DAYLIGHT_HOURS) * (RAMP.length - 1);
    const stop = clamp(Math.floor(place), 0, RAMP.length - 2);
    return lerp(RAMP[stop], RAMP[stop + 1], place - stop);
  };
};

export const LOOKS = { shaded, sunHours: sunStudy };

/** A pixel whose ray misses is transparent. */
export async function render(camera: Camera, look: Look, shot: Shot): Promise<ImageData> {
  const surface = await visibleSurface(shot.model.scene, camera, shot.options);
  const shade = await look(surface, shot);
  const image = new ImageData(camera.width, camera.height);
  const { data } = image;
  surface.pixels.forEach((pixel, sample) => {
    const colour = shade(sample);
    for (let channel = 0; channel < 3; channel++) data[4 * pixel + channel] = colour[channel];
    data[4 * pixel + 3] = 255;
  });
  return image;
}
