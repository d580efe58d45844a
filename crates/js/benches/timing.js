// Times contenders against one another, and prints tables.

const [TRIAL_ROUNDS, FINALISTS] = [3, 3];

/**
 * Runs each contender once to warm it up, and then in turns, so that a slow spell of the machine
 * falls on them all. Gives each contender its median `seconds`. Its `setUp` is not timed.
 */
async function race(contenders, rounds, input) {
  const times = contenders.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [at, contender] of contenders.entries()) {
      const given = contender.setUp ? contender.setUp(input) : input;
      const start = performance.now();
      await contender.run(given);
      if (round > 0) times[at].push((performance.now() - start) / 1000);
    }
  }
  return contenders.map((it, at) => ({ ...it, seconds: median(times[at]) }));
}

/**
 * Times `ours` against the best of `theirs`. They all run `trial`, which is a small job, and the
 * fastest few go on to `job`.
 */
export async function raceBest(ours, theirs, rounds, [trial, job]) {
  const finalists = fastestFirst(await race(theirs, TRIAL_ROUNDS, trial)).slice(0, FINALISTS);
  const [own, ...others] = await race([ours, ...finalists], rounds, job);
  return [own, fastestFirst(others)[0]];
}

const fastestFirst = (timed) => timed.toSorted((a, b) => a.seconds - b.seconds);

function median(numbers) {
  const [sorted, middle] = [numbers.toSorted((a, b) => a - b), (numbers.length - 1) / 2];
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** Prints the head of a Markdown table, and returns what prints a row. */
export function table(title, columns) {
  const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n`);
  row(...columns);
  row(...columns.map(() => "---"));
  return row;
}

export const whole = (number) => Math.round(number).toLocaleString("en");
export const rough = (number) => (number < 100 ? number.toPrecision(3) : whole(number));
