/** Keeps the shapes of a scene in step with three.js's meshes. */

import { DoubleSide, type Matrix4, type Mesh } from "three";

import * as check from "../arguments.js";
import type { Scene } from "../scene.js";
import type { Range } from "./groups.js";
import { forEachInstance } from "./instances.js";
import { isBatched, isInstanced } from "./kinds.js";
import { isAffine } from "./probe.js";
import { type SharedTree, SharedTrees } from "./shared-trees.js";
import { type Span, spansOf } from "./spans.js";

/** What a shape stands for, in the words of an intersection. */
export interface Source {
  readonly object: Mesh;
  /** For an `InstancedMesh`. */
  readonly instanceId?: number;
  /** For a `BatchedMesh`. */
  readonly batchId?: number;
}

/**
 * A mesh's one-sided triangles, or its two-sided ones. Groups are not split any further, so that a
 * closed mesh keeps its inside.
 */
interface Part {
  spans: Span[];
  tree: SharedTree;
  twoSided: boolean;
}

export interface Shape {
  readonly id: number;
  readonly source: Source;
  readonly matrixWorld: Matrix4;
  part: Part;
  layers: number;
  /** The last pass that found it in its mesh. */
  pass: number;
}

/** An instance has a place for each of its parts. */
const slotOf = (index: number, twoSided: boolean): number => 2 * index + Number(twoSided);

/** A pass is a call of `follow` for each mesh, and then one of `finish`. */
export class Replica {
  readonly shapes = new Map<number, Shape>();
  readonly #slots = new Map<Mesh, Map<number, Shape>>();
  readonly #trees: SharedTrees;
  readonly #moved = new Set<Shape>();
  #pass = 0;

  constructor(
    private readonly scene: Scene,
    private readonly visibleOnly: boolean,
  ) {
    this.#trees = new SharedTrees(scene);
  }

  shapesOf(mesh: Mesh, index: number): Shape[] {
    return [false, true].flatMap((it) => this.#slots.get(mesh)?.get(slotOf(index, it)) ?? []);
  }

  /** With no `layers`, a mesh's shapes are kept for when it shows again, but none is made. */
  follow(mesh: Mesh, layers: number): void {
    const slots = this.#slots.get(mesh) ?? new Map<number, Shape>();
    this.#slots.set(mesh, slots);
    let [parts, range]: [Part[], Range?] = [[]];
    forEachInstance(mesh, (index, matrixWorld, drawRange, isShown) => {
      if (drawRange !== range) parts = this.#partsOf(mesh, (range = drawRange));
      for (const part of parts) {
        const slot = slotOf(index, part.twoSided);
        const old = slots.get(slot);
        const shape = old && part.tree.shapes.has(old.id) ? old : undefined;
        const isStill = shape?.matrixWorld.equals(matrixWorld) === true;
        const own = isShown && (isStill || isInvertible(matrixWorld)) ? layers : 0;
        if (shape) {
          if (own !== shape.layers) this.scene.setLayers(shape.id, (shape.layers = own));
          if (own !== 0 && !isStill) this.#move(shape, matrixWorld);
          shape.part = part;
          shape.pass = this.#pass;
        } else if (own !== 0) {
          slots.set(slot, this.#add(sourceOf(mesh, index), part, matrixWorld, own));
        }
      }
    });
  }

  /** Removal comes last, so that a tree outlives a change of the shapes that have it. */
  finish(): void {
    const pass = this.#pass++;
    for (const shape of this.shapes.values()) if (shape.pass !== pass) this.#remove(shape);
    for (const [mesh, slots] of this.#slots) if (slots.size === 0) this.#slots.delete(mesh);
    this.#trees.sweep();

    const moved = [...this.#moved];
    const matrices = new Float64Array(16 * moved.length);
    moved.forEach((it, at) => matrices.set(it.matrixWorld.elements, 16 * at));
    if (moved.length > 0)
      this.scene.setTransforms(
        moved.map((it) => it.id),
        matrices,
      );
    this.#moved.clear();
  }

  #partsOf(mesh: Mesh, drawRange: Range): Part[] {
    const [all, parts] = [spansOf(mesh, drawRange, this.visibleOnly), [] as Part[]];
    for (const twoSided of [false, true]) {
      const spans = all.filter((it) => (it.side === DoubleSide) === twoSided);
      if (spans.length > 0) parts.push({ spans, tree: this.#trees.of(mesh, spans), twoSided });
    }
    return parts;
  }

  #add(source: Source, part: Part, matrixWorld: Matrix4, layers: number): Shape {
    const name = source.object.name || undefined;
    // An instance would otherwise take on what the user has set on another.
    const options = { layers, twoSided: part.twoSided, name, transmittance: 0 };
    const id = part.tree.add(matrixWorld, options);
    const shape = { id, source, matrixWorld: matrixWorld.clone(), part, layers, pass: this.#pass };
    this.shapes.set(id, shape);
    return shape;
  }

  #move(shape: Shape, matrixWorld: Matrix4): void {
    shape.matrixWorld.copy(matrixWorld);
    this.#moved.add(shape);
  }

  #remove(shape: Shape): void {
    const { id, source, part } = shape;
    const slots = this.#slots.get(source.object);
    const slot = slotOf(source.instanceId ?? source.batchId ?? 0, part.twoSided);
    if (slots?.get(slot) === shape) slots.delete(slot);
    part.tree.shapes.delete(id);
    this.#moved.delete(shape);
    this.shapes.delete(id);
    this.scene.remove(id);
  }
}

function sourceOf(object: Mesh, index: number): Source {
  if (isBatched(object)) return { object, batchId: index };
  return isInstanced(object) ? { object, instanceId: index } : { object };
}

/** A raycaster hits nothing that is scaled to zero, even on one axis, or whose matrix is NaN. */
function isInvertible(matrix: Matrix4): boolean {
  if (!matrix.elements.every(Number.isFinite) || matrix.determinant() === 0) return false;
  if (isAffine(matrix)) return true;
  throw check.wrongValue("matrixWorld", "is a projection; use an affine matrix");
}
