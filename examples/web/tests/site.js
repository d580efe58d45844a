// Opens the built page as a visitor does, in one browser for each file of tests.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before } from "node:test";

import { inRoot, openPage, serve } from "../../../crates/js/tests/browser.js";

/** Only a test that fails waits this long. */
const PATIENCE = 180_000;

/**
 * Gives a function that opens the page for a test. Its options are Playwright's, but for `prepare`,
 * which is given the page first. The page is served from a folder below the root.
 */
export function visits({ gpu = false } = {}) {
  const endings = [];
  const file = { after: (it) => endings.push(it) };
  let url, browser;
  before(async () => {
    url = `${await serve(file, inRoot("target/web"))}site/`;
    browser = (await openPage(file, { gpu, url: "about:blank" })).context().browser();
  });
  after(() => Promise.all(endings.map((end) => end())));

  return async (t, { prepare, ...options } = {}) => {
    const page = await browser.newPage({ viewport: { width: 800, height: 420 }, ...options });
    const faults = [];
    page.on("pageerror", (it) => faults.push(it.stack));
    page.on("request", (it) => it.url().startsWith(url) || faults.push(`fetched ${it.url()}`));
    t.after(() => page.close().then(() => assert.deepEqual(faults, [])));
    page.setDefaultTimeout(PATIENCE);
    await prepare?.(page);
    await page.goto(url);
    await idle(page);
    return page;
  };
}

export const idle = (page) => page.waitForSelector("#status", { state: "hidden" });
export const text = (page, id) => page.textContent(`#${id}`);
export const until = (page, id, pattern) => page.locator(`#${id}`, { hasText: pattern }).waitFor();

/** Chooses files, which are given as their contents by their names. */
export async function choose(page, files) {
  const asFile = ([name, data]) => ({ name, mimeType: "", buffer: Buffer.from(data) });
  await page.setInputFiles("#files", Object.entries(files).map(asFile));
  await idle(page);
}

/** A folder of these files, until the test `t` ends. */
export function folderOf(t, files) {
  const folder = mkdtempSync(join(tmpdir(), "planecast-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [path, data] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), data);
  }
  return folder;
}

/** Drops files or folders from the disk, as the desktop does. */
export async function drop(page, files) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await session.send("Input.dispatchDragEvent", { type, x: 100, y: 100, data });
  }
}

export const drawn = (page) => page.waitForSelector("#picture[aria-busy=false]");

/** The box around the model in the finished picture, its area, and the x of its peak, in CSS pixels. */
export async function silhouette(page) {
  await drawn(page);
  return page.locator("#picture").evaluate((canvas) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const unit = canvas.clientWidth / width;
    const found = { left: Infinity, right: 0, area: 0 };
    for (let at = 0; at < data.length / 4; at++) {
      if (data[4 * at + 3] < 255) continue;
      const [x, y] = [unit * (at % width), unit * Math.floor(at / width)];
      [found.left, found.right] = [Math.min(found.left, x), Math.max(found.right, x)];
      [found.peak, found.top, found.bottom] = [found.peak ?? x, found.top ?? y, y];
      found.area += unit ** 2;
    }
    const { left, right, top, bottom } = found;
    const margin = Math.min(left, top, canvas.clientWidth - right, canvas.clientHeight - bottom);
    return { ...found, margin };
  });
}

export async function middle(page) {
  const { x, y, width, height } = await page.locator("#picture").boundingBox();
  return [x + width / 2, y + height / 2];
}

/** The text of the pick's card, or null if there is none. */
export async function pick(page) {
  if (await page.isHidden("#pick")) return null;
  await until(page, "pick", "equinox");
  const [triangle, point, sun] = await page.locator("#pick dd").allTextContents();
  return { name: await text(page, "pick-name"), triangle, point, sun };
}

/** Measures, and gives the result that is saved. */
export async function measure(page) {
  await page.click("#measure");
  await page.waitForSelector("#measure:text-is('Measure')");
  assert.equal(await text(page, "progress"), "Done.");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
  return JSON.parse(readFileSync(await download.path(), "utf8"));
}
