// Times contenders against one another, and prints tables.

/**
 * Runs each contender once to warm it up, and then in turns, so that a slow spell of the machine
 * falls on them all. Gives each contender its median `seconds`.
 */
export async function race(contenders, rounds, ...input) {
  const times = contenders.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [at, contender] of contenders.entries()) {
      const start = performance.now();
      await contender.run(...input);
      if (round > 0) times[at].push((performance.now() - start) / 1000);
    }
  }
  return contenders.map((it, at) => ({ ...it, seconds: median(times[at]) }));
}

export const fastestFirst = (timed) => timed.toSorted((a, b) => a.seconds - b.seconds);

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
