/** One model in the picture, with its orbit and its picks. */

import type { Hit } from "planecast";

import type { Intents } from "./controls.js";
import { type Look, LOOKS } from "./looks.js";
import type { Model } from "./model.js";
import { Orbit } from "./orbit.js";
import { describePick, markPick } from "./pick.js";
import type { Picture } from "./picture.js";
import { scale, sub } from "./vector.js";
import type { Pixel, View } from "./view.js";

const RADIANS_A_PIXEL = 1 / 180;

export class Viewer implements Intents {
  #model: Model;
  #orbit: Orbit;
  #look = LOOKS.shaded;
  #pointer: Pixel | null = null;
  #pinned: Hit | null = null;
  #described: Hit | null = null;

  constructor(
    private readonly canvas: HTMLElement,
    private readonly picture: Picture,
    model: Model,
  ) {
    [this.#model, this.#orbit] = [model, new Orbit(model)];
  }

  show(model: Model): void {
    [this.#model, this.#pinned] = [model, null];
    this.reset();
  }

  setLook(look: Look): void {
    this.#look = look;
    this.redraw();
  }

  redraw(): void {
    this.picture.show({ model: this.#model, view: this.#view, look: this.#look });
    this.#showPick();
  }

  reset(): void {
    this.#orbit = new Orbit(this.#model);
    this.redraw();
  }

  turn([x, y]: Pixel): void {
    this.#orbit.turn(-x * RADIANS_A_PIXEL, y * RADIANS_A_PIXEL);
    this.redraw();
  }

  pan(by: Pixel): void {
    const view = this.#view;
    this.#orbit.pan(scale(sub(view.through([0, 0]), view.through(by)), view.distance));
    this.redraw();
  }

  zoom(factor: number, at: Pixel): void {
    this.#orbit.zoom(factor, this.#raycast(at)?.point);
    this.redraw();
  }

  hover(at: Pixel | null): void {
    this.#pointer = at;
    this.#showPick();
  }

  pin(at: Pixel | null): void {
    this.#pinned = this.#raycast(at);
    this.#showPick();
  }

  get #view(): View {
    return this.#orbit.view([this.canvas.clientWidth || 1, this.canvas.clientHeight || 1]);
  }

  /** It waits for no batch, so picks work during a slow frame or a measurement. */
  #raycast(at: Pixel | null): Hit | null {
    const view = this.#view;
    return at && this.#model.scene.raycast(view.eye, view.through(at));
  }

  #showPick(): void {
    const hit = this.#raycast(this.#pointer) ?? this.#pinned;
    markPick(this.#model, this.#view, hit);
    // A screen reader would repeat the card at each turn.
    if (hit !== this.#described) void describePick(this.#model, (this.#described = hit));
  }
}
