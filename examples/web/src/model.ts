/** A scene, with what the page needs to show it. */

import { Scene } from "planecast";

import { type Bounds, diagonal } from "./bounds.js";
import { type Candidate, companions } from "./files.js";
import { type Up, guessUp } from "./up.js";
import type { Vec3 } from "./vector.js";

export interface Model {
  readonly name: string;
  readonly scene: Scene;
  readonly bounds: Bounds;
  readonly up: Up;
  /** In sRGB, from 0 to 255. */
  readonly colour: (shape: number) => Vec3;
  /** The reader's. */
  readonly warnings: readonly string[];
}

/** Materials are not read, so these only tell shapes apart. */
const CLAYS: readonly Vec3[] = [
  [232, 218, 196],
  [168, 192, 212],
  [222, 164, 138],
  [176, 200, 160],
  [204, 180, 208],
];

export async function readModel(candidate: Candidate): Promise<Model> {
  const { path, file, format } = candidate;
  const warnings: string[] = [];
  const scene = await Scene.load(path, file, {
    files: companions(candidate),
    splitObjects: true,
    onWarning: (it) => warnings.push(it),
  });
  const { bounds } = scene;
  if (!bounds || diagonal(bounds) === 0) {
    scene.dispose();
    throw new RangeError(`${path} has no surface to show.`);
  }
  return {
    name: file.name,
    scene,
    bounds,
    up: guessUp(scene, bounds, format),
    colour: (shape) => CLAYS[shape % CLAYS.length],
    warnings: [...warnings],
  };
}
