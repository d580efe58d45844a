/** What is measured. Nothing here may depend on the window, the view or the machine. */

import type { Camera, CastOptions } from "planecast";

import type { Model } from "./model.js";
import { Orbit } from "./orbit.js";
import { seeded } from "./random.js";
import { LATITUDE, SUNS, sunHours } from "./sun.js";
import { type Samples, visibleSurface } from "./surface.js";
import { whole } from "./words.js";

export type Cast = (options: CastOptions) => Promise<unknown>;

/** A workload's input is made once, and is not timed. */
export interface Batch {
  rays: number;
  cast: Cast;
  /** The part to verify, if all would take too long. */
  sample?: Cast;
}

export interface Workload {
  name: string;
  /** For the table. */
  caption: string;
  /** For the saved result. */
  description: string;
  prepare(model: Model, signal: AbortSignal): Batch | Promise<Batch>;
}

const PLANE_RAYS = 2 ** 20;
const PICTURE_SIDE = 1024;
const STUDY_SIDE = 512;
/** One in so many of the study's points is verified. */
const SAMPLE_STRIDE = 31;

const homeCamera = (model: Model, side: number): Camera =>
  new Orbit(model).view([side, side]).camera([side, side]);

const plane: Workload = {
  name: "Plane",
  caption: `${whole(PLANE_RAYS)} rays`,
  description: `castPlane, with ${whole(PLANE_RAYS)} seeded rays from float32 arrays`,
  prepare({ scene }) {
    const random = seeded(1);
    const scatter = (): Float32Array =>
      new Float32Array(3 * PLANE_RAYS).map(() => 2 * random() - 1);
    const [origins, directions] = [scatter(), scatter()];
    return {
      rays: PLANE_RAYS,
      cast: (options) => scene.castPlane([0, 0.6, 0.8, 0.25], origins, directions, options),
    };
  },
};

const pixels: Workload = {
  name: "Pixels",
  caption: `${PICTURE_SIDE} × ${PICTURE_SIDE} rays`,
  description: `nearest, with no points or normals, for the home view at ${PICTURE_SIDE} × ${PICTURE_SIDE}`,
  prepare(model) {
    const camera = homeCamera(model, PICTURE_SIDE);
    return {
      rays: PICTURE_SIDE ** 2,
      cast: (options) => model.scene.nearest(camera, { ...options, include: [] }),
    };
  },
};

const sunStudy: Workload = {
  name: "Sun study",
  caption: `${SUNS} suns, summed`,
  description:
    `exposure, of the hits of the home view at ${STUDY_SIDE} × ${STUDY_SIDE} to ${SUNS} suns ` +
    `of an equinox at ${LATITUDE}° N; one point in ${SAMPLE_STRIDE} is verified`,
  async prepare(model, signal) {
    const camera = homeCamera(model, STUDY_SIDE);
    const all = await visibleSurface(model.scene, camera, { backend: "cpu", signal });
    const isSampled = (_: number, at: number): boolean => Math.floor(at / 3) % SAMPLE_STRIDE === 0;
    const some: Samples = {
      points: all.points.filter(isSampled),
      normals: all.normals.filter(isSampled),
    };
    return {
      rays: all.pixels.length * SUNS,
      cast: (options) => sunHours(model, all, options),
      sample: (options) => sunHours(model, some, options),
    };
  },
};

export const WORKLOADS: readonly Workload[] = [plane, pixels, sunStudy];
