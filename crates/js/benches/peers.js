// Times planecast beside three-mesh-bvh, on one thread, and compares their answers.
//   scripts/web bench [--job NAME]... [--rounds N] [MODEL]...

import { cpus } from "node:os";
import { parseArgs } from "node:util";

import { version } from "planecast";
import { REVISION } from "three";
import * as peer from "three-mesh-bvh";

import { Model } from "./models.js";
import * as queries from "./queries.js";
import { fastestFirst, race, rough, table, whole } from "./timing.js";

/** three-mesh-bvh's default is CENTER with leaves of 10. */
const SETTINGS = ["CENTER", "AVERAGE", "SAH"].flatMap((strategy) =>
  [1, 4, 10].map((targetLeafSize) => ({
    name: `${strategy}, ${targetLeafSize}`,
    options: { strategy: peer[strategy], targetLeafSize, verbose: false },
  })),
);
/** Every setting is tried on this share of a job, and the fastest few then run all of it. */
const [TRIAL_SHARE, TRIAL_ROUNDS, FINALISTS] = [0.05, 3, 2];
/** Distances agree within this many of the model's radii. */
const TOLERANCE = 1e-4;
/** A ray that grazes an edge may fall on either side in float32. More than this share is a fault. */
const MOST_DIFFERING = 2e-4;

const JOBS = Object.fromEntries(
  ["rays", "closest"].map((name) => [name, () => timeQuery(queries[name])]),
);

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

/** three-mesh-bvh's tree at each setting. */
function treesOf(model) {
  return (model.trees ??= SETTINGS.map(({ name, options }) => ({
    name,
    tree: new peer.MeshBVH(model.geometry(), options),
  })));
}

async function timeQuery(query) {
  const row = table(`${query.title}: ${whole(query.count)}, in thousands a second`, [
    ...["Model", "Triangles", "planecast", "three-mesh-bvh", "Its best setting"],
    ...["Times as fast", "Answers that differ"],
  ]);
  for (const model of models) {
    const scene = await model.scene();
    const { ours, theirs } = query.prepare(model, scene);
    const peers = treesOf(model).map(({ name, tree }) => ({ name, run: (n) => theirs(tree, n) }));
    const trial = await race(peers, TRIAL_ROUNDS, TRIAL_SHARE * query.count);
    const finalists = fastestFirst(trial).slice(0, FINALISTS);
    const [own, ...others] = await race([{ run: ours }, ...finalists], rounds, query.count);
    const [best] = fastestFirst(others);

    const differing = countDiffering(await ours(), best.run(query.count), model.radius);
    if (differing > MOST_DIFFERING * query.count) process.exitCode = 1;
    const rates = [own, best].map((it) => rough(query.count / it.seconds / 1000));
    const ratio = (best.seconds / own.seconds).toFixed(1);
    row(model.name, whole(model.indices.length / 3), ...rates, best.name, ratio, differing);
    scene.dispose();
  }
}

function countDiffering(ours, theirs, radius) {
  const agree = (a, b) => a === b || Math.abs(a - b) <= TOLERANCE * radius;
  return theirs.filter((it, at) => !agree(it, ours[at])).length;
}
