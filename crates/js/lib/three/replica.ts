/** Keeps the shapes of a scene in step with three.js's meshes. */

import { DoubleSide, type Matrix4, type Mesh } from "three";

import * as check from "../arguments.js";
import type { Scene } from "../scene.js";
import type { Range } from "./groups.js";
import { forEachInstance } from "./instances.js";
import { isBatched, isInstanced } from "./kinds.js";
import { MeshWatch } from "./mesh-watch.js";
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
  /** The tree's, when the part was made. */
  revision: number;
  twoSided: boolean;
}

export interface Shape {
  readonly id: number;
  readonly source: Source;
  readonly matrixWorld: Matrix4;
  part: Part;
  layers: number;
  /** The scene's, when it last moved or was deformed. */
  epoch: number;
}

/** What is known of a mesh. */
interface Entry {
  readonly watch: MeshWatch;
  /** By `slotOf`. */
  slots: (Shape | undefined)[];
  parts: Part[];
  /** That of the last pass that followed the mesh without a fault. */
  epoch: number;
}

/** An instance has a place for each of its parts. */
const slotOf = (index: number, twoSided: boolean): number => 2 * index + Number(twoSided);

/** A pass is a call of `follow` for each mesh, and then one of `finish`, which ends the scene's epoch. */
export class Replica {
  readonly shapes = new Map<number, Shape>();
  readonly #entries = new Map<Mesh, Entry>();
  readonly #trees: SharedTrees;
  readonly #moved = new Set<Shape>();
  /** Removal comes last, so that a tree outlives a change of the shapes that have it. */
  readonly #stale = new Set<Shape>();

  constructor(
    private readonly scene: Scene,
    private readonly visibleOnly: boolean,
  ) {
    this.#trees = new SharedTrees(scene);
  }

  /** With no `index`, those of every instance. */
  shapesOf(mesh: Mesh, index?: number): Shape[] {
    const slots = this.#entries.get(mesh)?.slots ?? [];
    const own = index === undefined ? slots : [false, true].map((it) => slots[slotOf(index, it)]);
    return own.filter((it) => it !== undefined);
  }

  /** With no `layers`, a mesh's shapes are kept for when it shows again, but none is made. */
  follow(mesh: Mesh, layers: number): void {
    let entry = this.#entries.get(mesh);
    if (!entry) {
      entry = { watch: new MeshWatch(), slots: [], parts: [], epoch: -1 };
      this.#entries.set(mesh, entry);
    }
    if (entry.watch.hasChanged(mesh, layers) || !entry.parts.every(this.#isCurrent)) {
      this.#followInstances(mesh, layers, entry);
    }
    entry.epoch = this.scene.epoch;
  }

  finish(): void {
    for (const [mesh, entry] of this.#entries) {
      if (entry.epoch === this.scene.epoch) continue;
      for (const shape of entry.slots) if (shape) this.#stale.add(shape);
      this.#entries.delete(mesh);
    }
    this.scene.epoch++;
    for (const shape of this.#stale) this.#remove(shape);
    this.#trees.sweep();
    if (this.#moved.size === 0) return;

    const [moved, matrices] = [[...this.#moved], new Float64Array(16 * this.#moved.size)];
    moved.forEach((it, at) => matrices.set(it.matrixWorld.elements, 16 * at));
    const ids = moved.map((it) => it.id);
    this.scene.setTransforms(ids, matrices);
    this.#moved.clear();
  }

  readonly #isCurrent = (part: Part): boolean =>
    this.#trees.keep(part.tree).revision === part.revision;

  #followInstances(mesh: Mesh, layers: number, entry: Entry): void {
    const [old, partsByRange] = [entry.slots, new Map<Range, Part[]>()];
    entry.slots = [];
    try {
      forEachInstance(mesh, (index, matrixWorld, drawRange, isShown) => {
        let parts = partsByRange.get(drawRange);
        if (!parts) partsByRange.set(drawRange, (parts = this.#partsOf(mesh, drawRange)));
        const own = isShown && isInvertible(matrixWorld) ? layers : 0;
        for (const part of parts) {
          const slot = slotOf(index, part.twoSided);
          const shape = old[slot];
          if (shape && part.tree.shapes.has(shape.id)) {
            entry.slots[slot] = this.#edit(shape, part, matrixWorld, own);
          } else if (own !== 0) {
            entry.slots[slot] = this.#add(sourceOf(mesh, index), part, matrixWorld, own, shape);
          }
        }
      });
    } finally {
      old.forEach((shape, slot) => shape && entry.slots[slot] !== shape && this.#stale.add(shape));
    }
    entry.parts = [...partsByRange.values()].flat();
  }

  #partsOf(mesh: Mesh, drawRange: Range): Part[] {
    const [all, parts] = [spansOf(mesh, drawRange, this.visibleOnly), [] as Part[]];
    for (const twoSided of [false, true]) {
      const spans = all.filter((it) => (it.side === DoubleSide) === twoSided);
      if (spans.length === 0) continue;
      const tree = this.#trees.of(mesh, spans);
      parts.push({ spans, tree, revision: tree.revision, twoSided });
    }
    return parts;
  }

  /** It takes over from the `old` shape what only the user sets. */
  #add(source: Source, part: Part, matrixWorld: Matrix4, layers: number, old?: Shape): Shape {
    const name = source.object.name || undefined;
    const transmittance = old ? this.scene.native.transmittance(old.id) : 0;
    const options = { layers, twoSided: part.twoSided, name, transmittance };
    const id = part.tree.add(matrixWorld, options);
    const shape = { id, source, matrixWorld: matrixWorld.clone(), part, layers, epoch: -1 };
    this.shapes.set(id, shape);
    return shape;
  }

  #edit(shape: Shape, part: Part, matrixWorld: Matrix4, layers: number): Shape {
    if (part.revision !== shape.part.revision) shape.epoch = this.scene.epoch;
    shape.part = part;
    if (layers !== shape.layers) this.scene.setLayers(shape.id, (shape.layers = layers));
    if (layers !== 0 && !shape.matrixWorld.equals(matrixWorld)) {
      shape.matrixWorld.copy(matrixWorld);
      shape.epoch = this.scene.epoch;
      this.#moved.add(shape);
    }
    return shape;
  }

  #remove(shape: Shape): void {
    shape.part.tree.shapes.delete(shape.id);
    this.#stale.delete(shape);
    this.#moved.delete(shape);
    this.shapes.delete(shape.id);
    this.scene.remove(shape.id);
  }
}

function sourceOf(object: Mesh, index: number): Source {
  if (isBatched(object)) return { object, batchId: index };
  return isInstanced(object) ? { object, instanceId: index } : { object };
}

/** A raycaster hits nothing that is scaled to zero, even on one axis, or whose matrix is NaN. */
function isInvertible(matrix: Matrix4): boolean {
  const determinant = matrix.determinant();
  if (determinant === 0 || !Number.isFinite(determinant)) return false;
  if (!isAffine(matrix))
    throw check.wrongValue("matrixWorld", "is a projection; use an affine matrix");
  if (matrix.elements.every((it) => Number.isFinite(Math.fround(it)))) return true;
  throw check.wrongValue("matrixWorld", "is too large for float32; use smaller numbers");
}
