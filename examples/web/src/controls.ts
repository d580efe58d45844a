/** From the mouse, fingers and keys to what they mean. */

import type { Pixel } from "./view.js";

/** Moves are in CSS pixels, as if the model were dragged. */
export interface Intents {
  turn(by: Pixel): void;
  pan(by: Pixel): void;
  zoom(factor: number, at: Pixel): void;
  reset(): void;
  hover(at: Pixel | null): void;
  /** A pick that stays. */
  pin(at: Pixel | null): void;
}

/** A pointer that strays no farther than this has tapped. */
const TAP_SLOP = 6;
/** The pixels of scrolling that double the zoom, and those in each of a wheel's `deltaMode`s. */
const [WHEEL_OCTAVE, WHEEL_UNITS] = [400, [1, 32, 400]];
const [KEY_STEP, KEY_ZOOM] = [24, 1.25];
const ARROWS: Partial<Record<string, Pixel>> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, -KEY_STEP],
  ArrowDown: [0, KEY_STEP],
};

const between = (from: Pixel, to: Pixel): Pixel => [to[0] - from[0], to[1] - from[1]];
const apart = (a: Pixel, b: Pixel): number => Math.hypot(...between(a, b));
const midway = (a: Pixel, b: Pixel): Pixel => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

export function followPointers(target: HTMLElement, intents: Intents): void {
  const pressed = new Map<number, Pixel>();
  /** Where the gesture began, for as long as it may still be a tap. */
  let tap: Pixel | null = null;

  const place = ({ clientX, clientY }: MouseEvent): Pixel => {
    const { left, top } = target.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  target.onpointerdown = (event) => {
    target.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, place(event));
    tap = pressed.size === 1 && event.button === 0 ? place(event) : null;
  };
  target.onpointermove = (event) => {
    const [from, to] = [pressed.get(event.pointerId), place(event)];
    if (!from) return intents.hover(to);
    if (tap && apart(tap, to) <= TAP_SLOP) return;
    tap = null;
    intents.hover(null);
    pressed.set(event.pointerId, to);
    const other = [...pressed].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      intents.pan(between(midway(from, other), midway(to, other)));
      intents.zoom(
        Math.max(apart(to, other), 1) / Math.max(apart(from, other), 1),
        midway(to, other),
      );
    } else if (event.shiftKey || event.buttons > 1) {
      intents.pan(between(from, to));
    } else {
      intents.turn(between(from, to));
    }
  };
  target.onpointerup = target.onpointercancel = (event) => {
    if (tap && event.type === "pointerup") intents.pin(tap);
    pressed.delete(event.pointerId);
    tap = null;
  };
  target.onpointerleave = () => intents.hover(null);
  target.oncontextmenu = (event) => event.preventDefault();
  target.onwheel = (event) => {
    event.preventDefault();
    // A trackpad's pinch comes as small steps with Ctrl.
    const pixels = event.deltaY * WHEEL_UNITS[event.deltaMode] * (event.ctrlKey ? 4 : 1);
    intents.zoom(2 ** (-pixels / WHEEL_OCTAVE), place(event));
  };
}

/** The keys aim at the middle of the picture. */
export function followKeys(target: HTMLElement, intents: Intents): void {
  target.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const middle: Pixel = [target.clientWidth / 2, target.clientHeight / 2];
    const [key, arrow] = [event.key, ARROWS[event.key]];
    if (arrow) intents[event.shiftKey ? "pan" : "turn"](arrow);
    else if (key === "+" || key === "=") intents.zoom(KEY_ZOOM, middle);
    else if (key === "-") intents.zoom(1 / KEY_ZOOM, middle);
    else if (key === "Enter" || key === " ") intents.pin(middle);
    else if (key === "Escape") intents.pin(null);
    else if (key === "Home") intents.reset();
    else return;
    event.preventDefault();
    intents.hover(null);
  };
}
