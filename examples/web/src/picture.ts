/** Draws a view: a coarse preview at once, and finer passes for as long as it stays still. */

import type { Camera, Run } from "planecast";

import { type Look, type Manner, render } from "./looks.js";
import type { Model } from "./model.js";
import { clamp } from "./vector.js";
import type { View } from "./view.js";
import { sleep, unlessAborted } from "./waiting.js";

export interface Subject {
  model: Model;
  view: View;
  look: Look;
}

export interface PictureEvents {
  onRun: (run: Run) => void;
  onError: (error: unknown) => void;
}

/** What a preview should take. Its number of rays adapts, between these limits. */
const PREVIEW_MS = 30;
const [FEWEST_RAYS, MOST_RAYS] = [2 ** 13, 2 ** 18];
/** A GPU may stall to compile a kernel, and a drag cannot wait for that. */
const PREVIEW: Manner = { isPreview: true, options: { backend: "cpu" } };
/** A view that has stood for this long is no longer being dragged. */
const STILL_MS = 100;
/** The rays along a canvas pixel's side, in each pass that may follow the preview. */
const DENSITIES = [1 / 4, 1 / 2, 1, 2];
/** A camera's fast path takes whole tiles. */
const ROWS_IN_A_TILE = 16;

export class Picture {
  /** Only the latest subject waits, so a slow machine drops frames. */
  #next: Subject | undefined;
  #isDrawing = false;
  #refinement = new AbortController();
  #previewRays = 2 ** 15;
  /** The latest band's casts. */
  #casting: Promise<unknown> = Promise.resolve();
  /** The tasks in `undisturbed`, for which finer passes wait. */
  #guests = 0;
  readonly #scratch = document.createElement("canvas");

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly events: PictureEvents,
  ) {}

  show(subject: Subject): void {
    this.#next = subject;
    this.#refinement.abort();
    if (!this.#isDrawing) void this.#drawAll();
  }

  /**
   * Runs a task while the picture casts nothing. A preview cannot wait, so if one came meanwhile, the
   * task's result is dropped.
   */
  async undisturbed<T>(task: () => Promise<T>): Promise<T | undefined> {
    const before = this.#casting;
    this.#guests++;
    const result = await before.then(task).finally(() => this.#guests--);
    return this.#casting === before ? result : undefined;
  }

  async #drawAll(): Promise<void> {
    this.#setDrawing(true);
    while (this.#next) {
      await new Promise(requestAnimationFrame);
      const subject = this.#next;
      this.#next = undefined;
      const { signal } = (this.#refinement = new AbortController());
      try {
        await this.#refine(subject, await this.#preview(subject), signal);
      } catch (error) {
        // The scene of a subject that was replaced may have been disposed of.
        if (!signal.aborted) this.events.onError(error);
      }
    }
    this.#setDrawing(false);
  }

  #setDrawing(isDrawing: boolean): void {
    this.#isDrawing = isDrawing;
    this.canvas.setAttribute("aria-busy", String(isDrawing));
  }

  /** It is never cancelled, or a long drag would show nothing. Returns its density. */
  async #preview(subject: Subject): Promise<number> {
    const [width, height] = subject.view.size.map((it) => Math.ceil(it * devicePixelRatio));
    const density = Math.min(Math.sqrt(this.#previewRays / (width * height)), 1);
    const size = [Math.ceil(width * density), Math.ceil(height * density)] as const;
    const start = performance.now();
    const image = await this.#cast(subject, subject.view.camera(size), PREVIEW);
    const room = clamp(PREVIEW_MS / (performance.now() - start), 0.5, 2);
    this.#previewRays = clamp(this.#previewRays * room, FEWEST_RAYS, MOST_RAYS);
    // Resizing clears a canvas, so it waits until there is something to show.
    if (this.canvas.width !== width) this.canvas.width = width;
    if (this.canvas.height !== height) this.canvas.height = height;
    this.#paint(image, 0, height);
    return density;
  }

  /** Band by band, which bounds both the memory and the time for which shading holds the thread. */
  async #refine(subject: Subject, previewed: number, signal: AbortSignal): Promise<void> {
    const { width, height } = this.canvas;
    // Where pixels are large enough to see, four rays in each smooth the edges.
    const finest = devicePixelRatio < 2 ? 2 : 1;
    const passes = DENSITIES.filter((it) => it === finest || (it < finest && it > 2 * previewed));
    await sleep(STILL_MS, signal);
    for (const density of passes) {
      const columns = Math.ceil(width * density);
      const rows = ROWS_IN_A_TILE * Math.ceil((2 * this.#previewRays) / columns / ROWS_IN_A_TILE);
      const step = rows / density;
      for (let top = 0; top < height; top += step) {
        // A short cast ends without yielding, and input must get its turn.
        await sleep(0, signal);
        while (this.#guests > 0) await sleep(STILL_MS, signal);
        const camera = subject.view.camera([columns, rows], {
          top: top / height,
          height: step / height,
        });
        const options = { signal, onRun: this.events.onRun };
        const image = this.#cast(subject, camera, { options, isPreview: false });
        this.#paint(await unlessAborted(image, signal), top, step);
      }
    }
  }

  #cast(subject: Subject, camera: Camera, manner: Manner): Promise<ImageData> {
    const image = render(camera, subject.look, { ...subject, ...manner });
    this.#casting = Promise.allSettled([image]);
    return image;
  }

  /** Stretches an image over the canvas's width, and these of its rows. */
  #paint(image: ImageData, top: number, height: number): void {
    const source = Object.assign(this.#scratch, { width: image.width, height: image.height });
    source.getContext("2d")!.putImageData(image, 0, 0);
    const context = this.canvas.getContext("2d")!;
    context.clearRect(0, top, this.canvas.width, height);
    context.drawImage(source, 0, top, this.canvas.width, height);
  }
}
