/** Shows a hit: its triangle in the picture, and its facts on a card. */

import type { Hit } from "planecast";

import { create, element, say } from "./dom.js";
import type { Model } from "./model.js";
import { outline } from "./outline.js";
import { sunHours } from "./sun.js";
import { scale, vectorAt } from "./vector.js";
import type { View } from "./view.js";
import { lengthsFor, whole } from "./words.js";

export function markPick({ scene }: Model, view: View, hit: Hit | null): void {
  const triangle = hit && scene.triangle(hit.shape, hit.primitive);
  const corners = triangle ? [0, 1, 2].map((at) => vectorAt(triangle, at)) : [];
  element("outline").setAttribute("points", outline(view, corners).join(" "));
  const [spot] = outline(view, hit ? [hit.point] : []);
  element("spot").setAttribute("d", spot ? `M${spot.join()}h0` : "");
}

export async function describePick(model: Model, hit: Hit | null): Promise<void> {
  element("pick").hidden = !hit;
  if (!hit) return;
  const { scene, bounds } = model;
  const [normal, sun] = [scale(hit.normal, hit.front ? 1 : -1), create("span")];
  const facts = {
    [scene.triangle(hit.shape, hit.primitive) ? "Triangle" : "Face"]:
      `${whole(hit.primitive)} of shape ${whole(hit.shape)}${hit.front ? "" : ", from behind"}`,
    Point: hit.point.map(lengthsFor(bounds)).join(", "),
    Sun: sun,
  };
  say("pick-name", scene.name(hit.shape) || model.name);
  element("pick-facts").replaceChildren(
    ...Object.entries(facts).flatMap(([name, fact]) => [create("dt", name), create("dd", fact)]),
  );
  const sample = { points: Float64Array.from(hit.point), normals: Float32Array.from(normal) };
  const [hours] = await sunHours(model, sample, { backend: "cpu" });
  sun.textContent = `${hours} h at an equinox`;
}
