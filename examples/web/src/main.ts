/** Joins the parts: one model at a time, in the viewer and the panels. */

import { version } from "planecast";

import { extent } from "./bounds.js";
import { followKeys, followPointers } from "./controls.js";
import { check, element, onChoice, say } from "./dom.js";
import { LOOKS, RAMP } from "./looks.js";
import type { Model } from "./model.js";
import { offerOpening } from "./opener.js";
import { Picture } from "./picture.js";
import { SpeedPanel } from "./speed.js";
import { buildTown } from "./town.js";
import type { Up } from "./up.js";
import { Viewer } from "./viewer.js";
import { counted, describeError, describeFallback, lengthsFor } from "./words.js";

const report = (error: unknown): void => say("problem", describeError(error));

function describe({ name, scene, bounds, up, warnings }: Model): void {
  const size = extent(bounds).map(lengthsFor(bounds)).join(" × ");
  say("name", name);
  say(
    "summary",
    `${counted(scene.triangleCount, "triangle")} in ${counted(scene.size, "shape")}\n${size}`,
  );
  say("warnings", warnings.join("\n"));
  say("fallback", "");
  check("up", up);
}

async function start(): Promise<void> {
  let model = await buildTown();
  const canvas = element<HTMLCanvasElement>("picture");
  const picture = new Picture(canvas, {
    onError: report,
    onRun: ({ fallback }) => fallback && say("fallback", describeFallback(fallback)),
  });
  const viewer = new Viewer(canvas, picture, model);
  const speed = new SpeedPanel(model, (task) => picture.undisturbed(task));

  function show(next: Model): void {
    viewer.show(next);
    speed.show(next);
    describe(next);
    if (next.scene !== model.scene) model.scene.dispose();
    model = next;
  }

  show(model);
  offerOpening(show);
  followPointers(canvas, viewer);
  followKeys(canvas, viewer);
  new ResizeObserver(() => viewer.redraw()).observe(canvas);
  onPixelRatio(() => viewer.redraw());
  // The message lies over the picture, so it goes once the visitor has moved on.
  canvas.addEventListener("pointerdown", () => say("problem", ""));
  element("reset").onclick = () => viewer.reset();
  onChoice<Up>("up", (up) => show({ ...model, up }));
  onChoice<keyof typeof LOOKS>("look", (look) => {
    viewer.setLook(LOOKS[look]);
    element("legend").hidden = look !== "sunHours";
  });
  // Until now, the controls would have done nothing.
  document.querySelectorAll("[inert]").forEach((it) => it.removeAttribute("inert"));
}

/** As when the window moves to another screen. */
function onPixelRatio(changed: () => void): void {
  const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
  const follow = (): void => {
    changed();
    onPixelRatio(changed);
  };
  query.addEventListener("change", follow, { once: true });
}

document.documentElement.dataset.started = "";
addEventListener("error", ({ error, message }) => report(error ?? message));
addEventListener("unhandledrejection", ({ reason }) => report(reason));
say("version", version);
element("ramp").style.background =
  `linear-gradient(90deg, ${RAMP.map((it) => `rgb(${it.join()})`).join()})`;
await start().catch(report);
say("status", "");
