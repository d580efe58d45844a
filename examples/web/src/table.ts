/** Shows a measurement's rows, as far as they have got. */

import { create, element, say } from "./dom.js";
import { type Outcome, PROCESSORS } from "./measure.js";
import type { Row } from "./result.js";
import { millions, whole } from "./words.js";
import { WORKLOADS } from "./workloads.js";

export function showRows(rows: Row[]): void {
  const lines = WORKLOADS.map(({ name, caption }, at) => {
    const heading = Object.assign(create("th", name, create("small", caption)), { scope: "row" });
    return create("tr", heading, ...PROCESSORS.map((it) => cell(rows[at]?.[it])));
  });
  element("figures").replaceChildren(...lines);
  say("remarks", [...new Set(rows.flatMap(remarks))].join("\n"));
}

function cell(outcome?: Outcome): HTMLElement {
  if (!outcome) return create("td", "–");
  if ("notMeasured" in outcome) return create("td", "–", create("small", "not measured"));
  const { passed, isSample } = outcome.verdict;
  const verdict = !passed ? "wrong answers" : isSample ? "sample verified" : "verified";
  const made = create("td", create("b", millions(outcome.raysPerSecond)), create("small", verdict));
  return Object.assign(made, { className: passed ? "passed" : "failed" });
}

function remarks(row: Row): string[] {
  return PROCESSORS.flatMap((processor) => {
    const [outcome, name] = [row[processor], processor.toUpperCase()];
    if (!outcome) return [];
    if ("notMeasured" in outcome)
      return `The ${name} was not measured, since ${outcome.notMeasured}.`;
    const { passed, wrong, rays } = outcome.verdict;
    return passed
      ? []
      : `${row.name}: the ${name} got ${whole(wrong)} of ${whole(rays)} rays wrong.`;
  });
}
