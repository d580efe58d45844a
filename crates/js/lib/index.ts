/**
 * Casts millions of rays at meshes and other shapes, on WebGPU or on the CPU. Start at `Scene`.
 * `planecast/three` serves three.js.
 */

export { type Matrix, NO_SHAPE, type Vector, type Vectors } from "./arguments.js";
export { Camera, type Depth, type LookAtOptions, type ScreenPoints } from "./camera.js";
export type { Adapter, Backend } from "./device.js";
export { Fan, type FanOptions, type Turns } from "./fan.js";
export type { Data, Files } from "./files.js";
export { Grid } from "./grid.js";
export type { RaycastOptions } from "./lone.js";
export { type Build, ModuleError, locateWasm } from "./loading.js";
export type * from "./options.js";
export type { BlockedOptions, Bundle, PlaneOptions, Points } from "./queries.js";
export * from "./results.js";
export { type LoadOptions, Scene, type SceneOptions } from "./scene.js";
export type { HeightfieldOptions, ShapeOptions } from "./shapes.js";

/** The package's version. */
export const version = "0.2.0";
