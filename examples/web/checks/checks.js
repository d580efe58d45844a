// Runs the tests in checks/src, then uses the page as a person would, and posts each outcome to run.py.

const expectsGpu = new URLSearchParams(location.search).has("gpu");
const post = (line) => fetch("/", { method: "POST", body: line });

// A panic in an async test would leave its promise unsettled.
const panic = new Promise((_, reject) => (globalThis.reportPanic = (text) => reject(new Error(text))));
panic.catch(() => {});

const frame = document.querySelector("iframe");
const element = (id) => frame.contentDocument.getElementById(id);

async function until(id, pattern) {
  while (!pattern.test(element(id)?.textContent ?? "")) await new Promise((it) => setTimeout(it, 50));
}

function open(name, text) {
  const files = new DataTransfer();
  files.items.add(new File([text], name));
  element("file").files = files.files;
  element("file").dispatchEvent(new Event("change"));
}

function point(x, y) {
  const { left, top } = element("picture").getBoundingClientRect();
  element("picture").dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + y }));
}

const MARKUP = "<img src=x>";
const SQUARE = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

const pageTests = {
  async the_page_says_where_it_casts_and_times_each_side() {
    frame.src = "index.html";
    await until("backend", expectsGpu ? /^WebGPU casts/ : /^WebGPU is not available.*the CPU/);
    await until("cpu-verdict", /^passed/i);
    await until("cpu-rate", /\d million/);
    await until("gpu-rate", expectsGpu ? /\d million/ : /Not available/);
    await until("gpu-verdict", expectsGpu ? /^passed/i : /^$/);
  },

  async the_page_picks_in_a_file_whose_name_stays_text() {
    open(`${MARKUP}.obj`, SQUARE);
    await until("summary", /^<img src=x>\.obj\nTriangles: 2\./);
    point(450, 350);
    await until("pick", /triangle 0, at \[0\.\d+, -0\.\d+, -?0\.000\]/);
    point(350, 250);
    await until("pick", /triangle 1,/);
    point(5, 5);
    await until("pick", /^Nothing/);
    const [, , , alpha] = element("picture").getContext("2d").getImageData(400, 300, 1, 1).data;
    if (alpha === 0) throw new Error("the model is not drawn");
  },

  async the_page_quotes_a_bad_file_as_text_and_keeps_its_model() {
    open("bad.obj", "v 0 0 <b>1</b>\n");
    await until("error", /bad\.obj.*<b>1<\/b>/);
    if (frame.contentDocument.querySelector("img, b")) throw new Error("a file's text became markup");
    open("vast.obj", "v -1e20 0 0\nv 1e20 0 0\nv 0 1e20 0\nf 1 2 3\n");
    await until("error", /^vast\.obj is .* across/);
    await until("summary", /Triangles: 2\./);
    await until("backend", expectsGpu ? /^WebGPU casts/ : /the CPU/);
  },
};

async function rustTests(build) {
  const { default: init, initSync, start, ...tests } = await import(`./${build}/planecast_web_checks.js`);
  await init();
  const fitting = Object.entries(tests).filter(([name]) => expectsGpu === name.startsWith("gpu_"));
  if (fitting.length === 0) throw new Error(`${build} has no tests`);
  return fitting.map(([name, test]) => [`${name} (${build})`, test]);
}

try {
  const tests = [...(await rustTests("wgpu-31")), ...(await rustTests("wgpu-30")), ...Object.entries(pageTests)];
  for (const [name, test] of tests) {
    await post(`test ${name}`);
    await Promise.race([panic, (async () => test())()]);
  }
  await post("passed");
} catch (error) {
  await post(`failed: ${error.stack}`);
}
