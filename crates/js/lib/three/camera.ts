/** From three.js's cameras to planecast's. */

import { type Camera as ThreeCamera, WebGPUCoordinateSystem } from "three";

import * as check from "../arguments.js";
import { Camera, type Depth } from "../camera.js";

/** A ray for each pixel of what a perspective or orthographic camera draws from where it is now. */
export function cameraOf(camera: ThreeCamera, width: number, height: number): Camera {
  const isOne = camera?.isCamera && !("isArrayCamera" in camera);
  if (!isOne || !("isPerspectiveCamera" in camera || "isOrthographicCamera" in camera)) {
    throw check.wrongType("camera", camera, "a PerspectiveCamera or an OrthographicCamera");
  }
  camera.updateWorldMatrix(true, false);
  const { matrixWorldInverse, projectionMatrix } = camera;
  return Camera.matrices(matrixWorldInverse, projectionMatrix, width, height, depthOf(camera));
}

function depthOf({ projectionMatrix, coordinateSystem }: ThreeCamera): Depth {
  // A clone keeps a reversed projection, but loses `reversedDepth`.
  if (projectionMatrix.elements[10] >= 0) return "reversed";
  return coordinateSystem === WebGPUCoordinateSystem ? "standard" : "opengl";
}
