/** What a camera sees of a scene, ready to be lit. */

import type { Camera, CastOptions, Scene } from "planecast";

/** Points on the model, as flat triples. Their normals are on the side that is seen. */
export interface Samples {
  points: Float64Array;
  normals: Float32Array;
}

/** A sample for each pixel that hits. */
export interface Surface extends Samples {
  pixels: Uint32Array;
  shapes: Uint32Array;
}

export async function visibleSurface(
  scene: Scene,
  camera: Camera,
  options: CastOptions,
): Promise<Surface> {
  const { length, hit, front, point, normal, shape } = await scene.nearest(camera, options);
  let count = 0;
  // The hits are packed to the front of their own arrays.
  const pixels = new Uint32Array(length);
  for (let pixel = 0; pixel < length; pixel++) {
    if (!hit[pixel]) continue;
    const side = front[pixel] ? 1 : -1;
    for (let axis = 0; axis < 3; axis++) {
      point[3 * count + axis] = point[3 * pixel + axis];
      normal[3 * count + axis] = side * normal[3 * pixel + axis];
    }
    shape[count] = shape[pixel];
    pixels[count++] = pixel;
  }
  return {
    points: point.subarray(0, 3 * count),
    normals: normal.subarray(0, 3 * count),
    pixels: pixels.subarray(0, count),
    shapes: shape.subarray(0, count),
  };
}
