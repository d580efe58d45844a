// Times planecast beside three-mesh-bvh, on one thread, and compares their answers.
//   scripts/web bench [--job rays|closest|picks|build|counts|sizes]... [--rounds N] [MODEL]...

import { cpus } from "node:os";
import { parseArgs } from "node:util";

import { version } from "planecast";
import * as planecast from "planecast/three";
import { DoubleSide, Mesh, REVISION, Ray, Raycaster, Vector3 } from "three";
import * as peer from "three-mesh-bvh";

import { Model } from "./models.js";
import * as queries from "./queries.js";
import { printSizes } from "./sizes.js";
import { raceBest, rough, table, whole } from "./timing.js";

/** three-mesh-bvh's default is CENTER with leaves of 10. */
const SETTINGS = ["CENTER", "AVERAGE", "SAH"].flatMap((strategy) =>
  [1, 4, 10].map((targetLeafSize) => ({
    name: `${strategy}, leaves of ${targetLeafSize}`,
    options: { strategy: peer[strategy], targetLeafSize, verbose: false },
  })),
);
/** Every setting is tried on this share of a query's job. */
const TRIAL_SHARE = 0.05;
/** Distances agree within this many of the model's radii. */
const TOLERANCE = 1e-4;
/** A ray that grazes an edge may fall on either side in float32. More than this share is a fault. */
const MOST_DIFFERING = 2e-4;
const COMPARISON = ["planecast", "three-mesh-bvh", "Its best setting", "Times as fast"];

const JOBS = {
  async rays() {
    for (const options of [undefined, { include: [] }]) await timeQuery(queries.rays(options));
  },
  closest: () => timeQuery(queries.closest),
  async picks() {
    for (const firstHitOnly of [true, false]) await timeQuery(queries.picks(firstHitOnly));
  },
  build: timeBuild,
  counts: countCrossings,
  sizes: printSizes,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    job: { type: "string", multiple: true, default: Object.keys(JOBS) },
    rounds: { type: "string", default: "5" },
  },
});
const rounds = Number(values.rounds);
if (!(Number.isInteger(rounds) && rounds > 0) || !values.job.every((it) => it in JOBS)) {
  console.error(`Pass --rounds 1 or more, and a --job of ${Object.keys(JOBS).join(", ")}.`);
  process.exit(2);
}
const models = positionals.length
  ? await Promise.all(positionals.map(Model.read))
  : [Model.ring(128)];

console.log(
  `planecast ${version}, three-mesh-bvh ${peer.REVISION}, three r${REVISION}, ` +
    `Node ${process.versions.node}, ${cpus()[0]?.model}. Medians of ${rounds} rounds.`,
);
for (const name of values.job) await JOBS[name]();

async function timeQuery(query) {
  const { title, count } = query;
  const columns = ["Model", "Triangles", ...COMPARISON, "Answers that differ"];
  const row = table(`${title}: ${whole(count)}, in thousands a second`, columns);
  for (const model of models) {
    const scene = await model.scene();
    const { ours, theirs } = query.prepare(model, scene);
    const peers = SETTINGS.map(({ name, options }) => ({ name, run: theirs(options) }));
    const [own, best] = await raceBest({ run: ours }, peers, rounds, [TRIAL_SHARE * count, count]);

    const differing = countDiffering(await ours(count), best.run(count), model);
    if (differing > MOST_DIFFERING * count) fail(`${differing} answers differ on ${model.name}`);
    const figures = compare(own, best, (seconds) => count / seconds / 1000);
    row(model.name, whole(model.triangles), ...figures, differing);
    scene.dispose();
  }
}

/** Each build ends with a pick, so that nothing can be left for later. */
async function timeBuild() {
  const raycaster = new Raycaster(new Vector3(2, 0.1, 5), new Vector3(0, 0, -1));
  const builder = (library, { name, options } = {}) => ({
    name,
    setUp: (model) =>
      Object.assign(new Mesh(model.geometry()), { raycast: library.acceleratedRaycast }),
    run(mesh) {
      library.computeBoundsTree.call(mesh.geometry, options);
      if (raycaster.intersectObject(mesh).length !== 1) fail("a new tree has missed its mesh");
      library.disposeBoundsTree.call(mesh.geometry);
    },
  });
  const [small, large] = [Model.ring(100), Model.ring(500)];
  const row = table("Building a tree, in milliseconds", ["Triangles", ...COMPARISON]);
  // Its quickest build of all, and the quickest of those whose trees it casts fastest with.
  for (const settings of [SETTINGS, SETTINGS.filter((it) => it.name.startsWith("SAH"))]) {
    const peers = settings.map((it) => builder(peer, it));
    const [own, best] = await raceBest(builder(planecast), peers, rounds, [small, large]);
    row(whole(large.triangles), ...compare(own, best, (seconds) => 1000 * seconds));
  }
}

/** A ray crosses a closed mesh an even number of times. An open mesh has odd counts of its own. */
async function countCrossings() {
  const columns = ["Model", "Rays", "planecast", "three-mesh-bvh"];
  const row = table("Odd counts of hits, along z through each vertex", columns);
  for (const model of models) {
    const origins = model.vertices().map(({ x, y }) => new Vector3(x, y, -2 * model.radius));
    const [scene, tree] = [await model.scene(), new peer.MeshBVH(model.geometry())];
    const up = new Vector3(0, 0, 1);
    const ours = await scene.count(origins, up);
    const theirs = origins.map((it) => tree.raycast(new Ray(it, up), DoubleSide).length);
    const odd = [ours, theirs].map((counts) => counts.filter((it) => it % 2 === 1).length);
    row(model.name, ...[origins.length, ...odd].map(whole));
    scene.dispose();
  }
}

/** The cells of `COMPARISON`. */
function compare(own, best, figureOf) {
  const figures = [own, best].map((it) => rough(figureOf(it.seconds)));
  return [...figures, best.name, (best.seconds / own.seconds).toFixed(1)];
}

function countDiffering(ours, theirs, { radius }) {
  const agree = (a, b) => a === b || Math.abs(a - b) <= TOLERANCE * radius;
  return theirs.filter((it, at) => !agree(it, ours[at])).length;
}

function fail(message) {
  console.error(`Failed: ${message}.`);
  process.exitCode = 1;
}
