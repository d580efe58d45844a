/** Lets all the shapes of a mirror that have the same triangles share one tree. */

import type { BufferGeometry, Matrix4, Mesh } from "three";

import type { Scene } from "../scene.js";
import type { ShapeOptions } from "../shapes.js";
import { GeometryWatch, positionsOf } from "./geometry.js";
import { hasNewPose, isPosable, posedPositions } from "./pose.js";
import { type Span, indicesOf, keyOf } from "./spans.js";
import { Watch } from "./watch.js";

/** Some triangles of a geometry. The scene holds their tree for as long as a shape has it. */
export class SharedTree {
  /** The shapes that are up to date. Any other that was added here must be replaced. */
  readonly shapes = new Set<number>();
  /** It rises with each change of the geometry or the pose. */
  revision = 0;
  readonly #watch = new GeometryWatch();
  readonly #pose = new Watch();
  /** The vertices that it uses. The geometry of a batch holds many others. */
  #vertices: [first: number, end: number] = [0, 0];

  constructor(
    private readonly scene: Scene,
    private readonly geometry: BufferGeometry,
    private readonly spans: readonly Span[],
    /** The mesh whose pose it takes, if any. */
    private readonly posable: Mesh | null,
  ) {}

  /** Follows the geometry and the pose. */
  refresh(): void {
    const need = this.#watch.needs(this.geometry);
    const isReposed = this.posable !== null && hasNewPose(this.posable, this.#pose);
    if (!need && !isReposed) return;
    const [first] = this.shapes;
    this.shapes.clear();
    this.revision++;
    if (need === "rebuild" || first === undefined) return;
    // A refit changes one shape. The others come back as instances of it.
    this.scene.setVertices(first, this.#positions());
    this.shapes.add(first);
  }

  add(transform: Matrix4, options: ShapeOptions): number {
    const [first] = this.shapes;
    const id =
      first === undefined
        ? this.#build({ ...options, transform })
        : this.scene.addInstance(first, transform, options);
    this.shapes.add(id);
    return id;
  }

  #build(options: ShapeOptions): number {
    const indices = indicesOf(this.geometry, this.spans);
    let [first, end] = [Infinity, 0];
    for (const vertex of indices) {
      first = Math.min(first, vertex);
      end = Math.max(end, vertex + 1);
    }
    // `addMesh` then refuses an index that names no vertex.
    this.#vertices = [first, Math.min(end, this.geometry.attributes.position.count)];
    return this.scene.addMesh(
      this.#positions(),
      indices.map((it) => it - first),
      options,
    );
  }

  #positions(): Float32Array | Float64Array {
    return this.posable
      ? posedPositions(this.posable, ...this.#vertices)
      : positionsOf(this.geometry, ...this.#vertices);
  }
}

export class SharedTrees {
  readonly #trees = new Map<string, SharedTree>();
  readonly #kept = new Set<SharedTree>();

  constructor(private readonly scene: Scene) {}

  /** The tree of some spans of a mesh. It is kept. */
  of(mesh: Mesh, spans: readonly Span[]): SharedTree {
    const posable = isPosable(mesh) ? mesh : null;
    const key = `${mesh.geometry.id} ${posable?.id ?? ""} ${keyOf(spans)}`;
    const tree = this.#trees.get(key) ?? new SharedTree(this.scene, mesh.geometry, spans, posable);
    this.#trees.set(key, tree);
    return this.keep(tree);
  }

  /** Saves a tree from the next sweep, and refreshes it once until then. */
  keep(tree: SharedTree): SharedTree {
    if (!this.#kept.has(tree)) tree.refresh();
    this.#kept.add(tree);
    return tree;
  }

  sweep(): void {
    for (const [key, tree] of this.#trees) if (!this.#kept.has(tree)) this.#trees.delete(key);
    this.#kept.clear();
  }
}
