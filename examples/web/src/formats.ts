/** What the page knows of the formats that planecast reads. */

import type { Up } from "./up.js";

export interface Format {
  endings: readonly string[];
  /** The endings of the files that its reader may ask for. */
  needs: readonly string[];
  /** Among several files, the model is one of the lowest rank. */
  rank: number;
  /** By its specification if `isUpCertain`, and otherwise by custom. */
  up: Up;
  isUpCertain?: boolean;
}

const BUFFERS = [".bin", ".glbin", ".glbuf"];
const GEOREFERENCES = [".prj", ".tfw", ".tifw", ".tiffw", ".wld", ".aux.xml"];

const MODELS: readonly Format[] = [
  { endings: [".glb", ".gltf"], needs: BUFFERS, rank: 1, up: "y", isUpCertain: true },
  { endings: [".obj"], needs: [], rank: 1, up: "y" },
  { endings: [".ply", ".stl", ".off"], needs: [], rank: 1, up: "z" },
  // Beside a mesh, a TIFF is most likely its texture.
  { endings: [".tif", ".tiff", ".asc"], needs: GEOREFERENCES, rank: 2, up: "z", isUpCertain: true },
];

/** It comes first, since the models beside it are its parts. */
export const SCENE_FILE: Format = {
  endings: [".json"],
  needs: MODELS.flatMap((it) => [...it.endings, ...it.needs]),
  rank: 0,
  up: "y",
};

export function hasEnding(path: string, endings: readonly string[]): boolean {
  return endings.some((it) => path.toLowerCase().endsWith(it));
}

export function formatOf(path: string): Format | undefined {
  return [SCENE_FILE, ...MODELS].find((it) => hasEnding(path, it.endings));
}
