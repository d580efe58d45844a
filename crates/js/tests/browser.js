// Serves folders on loopback, and opens them in headless Chromium. CHROMIUM names another browser.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";
import { preview } from "vite";

export const inRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** Answers for an index.html that the folder lacks, so that a test has a page to import from. */
const blankPage = {
  name: "blank-page",
  configurePreviewServer: (server) => () =>
    server.middlewares.use((request, response, next) => {
      if (request.url !== "/") return next();
      response.setHeader("Content-Type", "text/html");
      response.end('<!doctype html><link rel="icon" href="data:,">');
    }),
};

/** The address of a folder's files, until the test `t` ends. */
export async function serve(t, folder) {
  const server = await preview({
    root: folder,
    configFile: false,
    appType: "mpa",
    logLevel: "silent",
    build: { outDir: folder },
    preview: { host: "127.0.0.1", port: 0 },
    plugins: [blankPage],
  });
  t.after(() => server.close());
  return `http://127.0.0.1:${server.httpServer.address().port}/`;
}

/**
 * A page, until the test `t` ends. With `gpu` it has WebGPU, on SwiftShader if there is nothing else.
 * `before` is given the page before it opens `url`, and the other options are Playwright's for a page.
 */
export async function openPage(t, { url, gpu = false, before, ...options }) {
  const find = ["-c", 'command -v "${CHROMIUM:-chromium}"'];
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", find, { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", ...(gpu ? ["--enable-unsafe-webgpu"] : [])],
  });
  t.after(() => browser.close());
  const page = await browser.newPage(options);
  await before?.(page);
  await page.goto(url);
  return page;
}
