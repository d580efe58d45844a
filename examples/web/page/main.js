import init, { Orbit, Viewer } from "./planecast_web.js";

// The file is held twice, in a memory of at most 4 GiB.
const MAX_FILE_BYTES = 1e9;

const element = (id) => document.getElementById(id);
const canvas = element("picture");

/** Whatever comes from a file goes through here, so it is never taken for markup. */
function say(id, text) {
  element(id).textContent = text;
}

await init().catch((error) => {
  say("error", `planecast would not load: ${error.message}. Try a newer browser.`);
  throw error;
});
const viewer = new Viewer();
const FIRST_VIEW = { yaw: 0.5, pitch: 0.4, distance: 2.6 };
const view = { ...FIRST_VIEW };
let hasGpu = false;
let pointer = null;

// The viewer takes one call at a time. Tasks wait here, each once, so a slow frame drops events.
const waiting = new Set();
let isBusy = false;

async function schedule(...tasks) {
  for (const task of tasks) waiting.add(task);
  if (isBusy) return;
  isBusy = true;
  for (const task of waiting) {
    waiting.delete(task);
    const orbit = Object.assign(new Orbit(), view, { is_z_up: element("z-up").checked });
    await task(orbit).catch(fail);
    orbit.free();
  }
  isBusy = false;
}

function forgetResults() {
  for (const id of ["gpu-rate", "cpu-rate", "gpu-verdict", "cpu-verdict", "pick"]) say(id, "");
  element("outline").removeAttribute("points");
  canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
}

function fail(error) {
  forgetResults();
  if (error instanceof WebAssembly.RuntimeError) {
    say("error", "planecast has stopped, most likely for lack of memory. Reload, and open a smaller model.");
    waiting.clear();
  } else if (hasGpu) {
    useCpu(`The GPU gave an error (${error.message})`);
    schedule(draw, pick, measure);
  } else {
    say("error", error.message);
  }
}

function useCpu(reason) {
  viewer.close_gpu();
  hasGpu = false;
  say("backend", `${reason}, so the CPU casts every ray.`);
}

async function start() {
  try {
    if (!navigator.gpu) throw new Error("it needs a newer browser, and https or localhost");
    const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
    if (!adapter) throw new Error("the browser offers no adapter");
    await viewer.open_gpu();
    const { description, vendor, architecture, isFallbackAdapter } = adapter.info;
    const name = description || `${vendor} ${architecture}`.trim() || "an adapter with no name";
    const caveat = isFallbackAdapter ? " That is software, so its speed is not a GPU's." : "";
    say("backend", `WebGPU casts every ray, on ${name}.${caveat}`);
    hasGpu = true;
  } catch (error) {
    useCpu(`WebGPU is not available here (${error.message})`);
  }
  say("summary", viewer.summary());
}

async function load(file) {
  try {
    if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over 1 GB; use the command line`);
    viewer.load(file.name, new Uint8Array(await file.arrayBuffer()));
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    return say("error", error.message);
  } finally {
    say("loading", "");
  }
  say("error", "");
  say("summary", viewer.summary());
  forgetResults();
  Object.assign(view, FIRST_VIEW);
  // The last model may have been too large for the GPU.
  if (!hasGpu) await start();
  schedule(draw, pick, measure);
}

async function draw(orbit) {
  const pixels = new Uint8ClampedArray((await viewer.draw(orbit)).buffer);
  canvas.getContext("2d").putImageData(new ImageData(pixels, canvas.width), 0, 0);
}

async function pick(orbit) {
  const hit = pointer && (await viewer.pick(orbit, ...pointer));
  say("pick", hit?.description ?? "Nothing");
  element("outline").setAttribute("points", hit?.outline.join(" ") ?? "");
  hit?.free();
}

async function measure(orbit) {
  const sides = hasGpu ? ["gpu", "cpu"] : ["cpu"];
  for (const side of ["gpu", "cpu"]) {
    say(`${side}-rate`, sides.includes(side) ? "Measuring…" : "Not available");
    say(`${side}-verdict`, "");
  }
  for (const side of sides) {
    // Lets the page show that, before the CPU holds its thread.
    await new Promise((resolve) => setTimeout(resolve, 50));
    const timing = await viewer[`time_${side}`](orbit);
    const millions = (timing.rays_per_second / 1e6).toLocaleString("en", { maximumSignificantDigits: 3 });
    say(`${side}-rate`, `${millions} million`);
    say(`${side}-verdict`, timing.verdict);
    element(`${side}-verdict`).classList.toggle("wrong", !timing.passed);
    timing.free();
  }
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function open(file) {
  if (!file) return;
  say("loading", `Loading ${file.name}…`);
  // So that the same file can be chosen again, once it is mended.
  element("file").value = "";
  schedule(() => load(file));
}

canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
canvas.addEventListener("pointermove", (event) => {
  const { left, top, width } = canvas.getBoundingClientRect();
  pointer = [event.clientX - left, event.clientY - top].map((it) => (it * canvas.width) / width);
  if (event.buttons) {
    view.yaw -= event.movementX / 150;
    view.pitch = clamp(view.pitch + event.movementY / 150, -Math.PI / 2, Math.PI / 2);
    schedule(draw);
  }
  schedule(pick);
});
canvas.addEventListener("pointerleave", () => {
  pointer = null;
  schedule(pick);
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  view.distance = clamp(view.distance * 1.15 ** Math.sign(event.deltaY), 0.05, 20);
  schedule(draw, pick);
});
element("z-up").addEventListener("change", () => schedule(draw, pick));
element("file").addEventListener("change", (event) => open(event.target.files[0]));
element("measure").addEventListener("click", () => schedule(measure));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});

schedule(start, draw, measure);
