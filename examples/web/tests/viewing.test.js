import assert from "node:assert/strict";
import { test } from "node:test";

import { CUBE, box, glb, mapped, obj } from "./models.js";
import { choose, drawn, middle, pick, silhouette, visits } from "./site.js";

const visit = visits();

async function withCube(t, options) {
  const page = await visit(t, options);
  await choose(page, { "cube.glb": glb(CUBE) });
  return page;
}

async function press(page, key, times = 1) {
  for (let at = 0; at < times; at++) await page.keyboard.press(key);
}

async function assertOnScreen(page, selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  const screen = page.viewportSize();
  assert.ok(x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height);
}

test("on a phone a tap's pick stays, a pinch zooms, and the picture is sharp", async (t) => {
  const phone = { viewport: { width: 360, height: 640 }, deviceScaleFactor: 2 };
  const page = await withCube(t, { ...phone, hasTouch: true, isMobile: true });
  const [[x, y], before] = [await middle(page), await silhouette(page)];
  assert.equal(await page.getAttribute("#picture", "width"), "720");
  await page.touchscreen.tap(x, y);
  const tapped = await pick(page);
  assert.equal(tapped.name, "Cube");
  await assertOnScreen(page, "#pick");

  const session = await page.context().newCDPSession(page);
  const touch = (type, ...reaches) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: reaches.map((it, id) => ({ x: x + it, y, id })),
    });
  await touch("touchStart", -80, 80);
  for (const reach of [60, 50, 40]) await touch("touchMove", -reach, reach);
  await touch("touchEnd");
  const shrunk = (await silhouette(page)).area / before.area;
  assert.ok(shrunk > 0.2 && shrunk < 0.35, `${shrunk}`);
  assert.deepEqual(await pick(page), tapped);

  await page.touchscreen.tap(10, y);
  assert.equal(await pick(page), null);
});

test("the keyboard alone turns, zooms and picks", async (t) => {
  const page = await withCube(t);
  const home = await silhouette(page);
  await press(page, "Tab");
  assert.ok((await page.isVisible("#keys")) && (await page.isVisible("#reticle")));
  await press(page, "Enter");
  assert.match((await pick(page)).point, /, 1\.0000$/);
  await press(page, "ArrowLeft", 8);
  await press(page, "Enter");
  assert.match((await pick(page)).point, /^1\.0000, /);
  await press(page, "Escape");
  assert.equal(await pick(page), null);

  await press(page, "Home");
  assert.deepEqual(await silhouette(page), home);
  await press(page, "+");
  assert.ok((await silhouette(page)).area > 1.3 * home.area);
  await press(page, "-");
  await press(page, "Shift+ArrowRight");
  assert.ok((await silhouette(page)).left > home.left + 15);
});

test("a drag turns the model and picks nothing, and a click's pick stays", async (t) => {
  const page = await withCube(t);
  const [x, y] = await middle(page);
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x - 180, y, { steps: 3 });
  await page.mouse.up();
  assert.equal(await pick(page), null);
  await page.mouse.click(x, y);
  await page.hover("h1");
  assert.match((await pick(page)).point, /^1\.0000, /);
  await choose(page, { "other.glb": glb(CUBE) });
  assert.equal(await pick(page), null);
});

test("a triangle that reaches behind the camera is outlined where it is drawn", async (t) => {
  const page = await visit(t);
  await choose(page, {
    "ground.glb": glb({
      Ground: [
        [-99, 0, 99],
        [99, 0, 99],
        [0, 0, -99],
      ],
    }),
  });
  await page.focus("#picture");
  await press(page, "ArrowUp", 4);
  await press(page, "+", 16);
  const [x, y] = await middle(page);
  await page.mouse.move(x, y + 50);
  await drawn(page);
  const { ground, sky, wrong } = await page.locator("#picture").evaluate((canvas) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const [outline, counts] = [document.getElementById("outline"), { ground: 0, sky: 0, wrong: 0 }];
    for (let at = 0; at < data.length / 4; at += 37) {
      const isInside = outline.isPointInFill({
        x: (at % width) + 0.5,
        y: Math.floor(at / width) + 0.5,
      });
      // The pixels of an edge are neither.
      if (data[4 * at + 3] === 255) counts[isInside ? "ground" : "wrong"]++;
      if (data[4 * at + 3] === 0) counts[isInside ? "wrong" : "sky"]++;
    }
    return counts;
  });
  assert.ok(ground > 1000 && sky > 1000 && wrong === 0, `${[ground, sky, wrong]}`);
});

test("at 1100 × 700 the picture fills its space, and a pick is on the screen", async (t) => {
  const page = await withCube(t);
  await drawn(page);
  await page.setViewportSize({ width: 1100, height: 700 });
  await page.waitForSelector("#picture[height='700']");
  const { x } = await page.locator("main").boundingBox();
  assert.deepEqual(await page.locator("#picture").boundingBox(), {
    x: 0,
    y: 0,
    width: x,
    height: 700,
  });
  await page.mouse.move(...(await middle(page)));
  assert.equal((await pick(page)).name, "Cube");
  await assertOnScreen(page, "#pick");
  await assertOnScreen(page, "#measure");
});

test("a point has as many digits as the model's size needs", async (t) => {
  const page = await visit(t);
  for (const [shapes, point] of [
    [mapped(CUBE, (it) => it.map((x) => x / 1000)), /^0\.000\d{4}, /],
    [{ Block: box([85e3, 447e3, 0], [85_200, 447_200, 90]) }, /^85\d{3}\.\d\d, 447\d{3}\.\d\d, /],
  ]) {
    await choose(page, { "box.obj": obj(shapes) });
    await page.mouse.move(...(await middle(page)));
    assert.match((await pick(page)).point, point);
  }
});

test("the sun study gives a roof the whole day, and an east wall half", async (t) => {
  const page = await withCube(t);
  await page.check("#look [value=sunHours]");
  const [x, y] = await middle(page);
  const at = async (...place) => {
    await page.mouse.move(...place);
    await drawn(page);
    const read = (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
    return [(await pick(page)).sun, await page.locator("#picture").evaluate(read, place)];
  };
  assert.deepEqual(await at(x, y - 80), ["12 h at an equinox", [252, 240, 160, 255]]);
  assert.deepEqual(await at(x + 90, y + 20), ["6 h at an equinox", [203, 80, 97, 255]]);
  assert.ok(await page.isVisible("#legend"));
});
