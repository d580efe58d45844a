import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { CUBE, MAST, box, glb, gltf, mapped, obj, stl, yUp } from "./models.js";
import { choose, drop, folderOf, middle, pick, silhouette, text, until, visits } from "./site.js";

const visit = visits();

function foxFiles(name) {
  const [json, buffer] = gltf(CUBE, "Fox.bin");
  return { "Texture.png": "a picture", "Fox.bin": buffer, [name]: json, "meta.json": "{}" };
}

test("the town has named shapes, and the readers are fetched only for a file", async (t) => {
  const modules = [];
  const note = (request) => modules.push(...(request.url().match(/\w+(?=_bg.*wasm)/) ?? []));
  const page = await visit(t, { prepare: (it) => it.on("request", note) });
  assert.match(await text(page, "summary"), /^\d\d,\d{3} triangles/);
  await page.mouse.move(...(await middle(page)));
  assert.match((await pick(page)).name, /Street|Church|Square/);
  assert.deepEqual(modules, ["lean"]);
  await choose(page, { "cube.obj": obj(CUBE) });
  assert.deepEqual(modules, ["lean", "full"]);
});

test("a .gltf opens with its .bin, chosen or dropped, as files or as a folder", async (t) => {
  const page = await visit(t);
  await page.evaluate(() => {
    const [read, names] = [Blob.prototype.arrayBuffer, (globalThis.read = [])];
    Blob.prototype.arrayBuffer = function () {
      names.push(this.name);
      return read.call(this);
    };
  });
  const ways = {
    "chosen.gltf": (_, files) => page.setInputFiles("#files", files),
    "chosen-folder.gltf": (folder) => page.setInputFiles("#folder", folder),
    "dropped.gltf": (_, files) => drop(page, files),
    "dropped-folder.gltf": (folder) => drop(page, [folder]),
  };
  for (const [name, open] of Object.entries(ways)) {
    const files = foxFiles(name);
    const folder = folderOf(t, { ...files, [`._${name}`]: "a resource fork" });
    await open(
      folder,
      Object.keys(files).map((it) => join(folder, it)),
    );
    await page.waitForSelector(`#name:text-is("${name}"), #problem:not(:empty)`);
    assert.equal(await text(page, "problem"), "");
    assert.ok(await page.isHidden("#several"));
    assert.deepEqual(await page.evaluate(() => globalThis.read.splice(0)), [name, "Fox.bin"]);
  }
});

test("of several models the likeliest opens, and the others are offered", async (t) => {
  const page = await visit(t);
  const parts = { "cube.obj": obj(CUBE), "mast.obj": obj(MAST) };
  await choose(page, { ...parts, "texture.tif": "a large picture".repeat(999) });
  assert.equal(await text(page, "name"), "mast.obj");
  assert.match(await page.innerText("#how-many"), /3 models/);
  await page.selectOption("#models", "cube.obj");
  await until(page, "name", "cube.obj");

  const shapes = Object.keys(parts).map((path) => ({ type: "mesh", path }));
  await choose(page, { ...parts, "level.json": JSON.stringify({ shapes }) });
  assert.match(await text(page, "summary"), /^36 triangles in 2 shapes/);
});

test("a bad file keeps the last model, and no file's text is taken for markup", async (t) => {
  const page = await visit(t);
  const markup = "<img src=x>";
  await choose(page, { [`${markup}.glb`]: glb({ [markup]: CUBE.Cube }) });
  for (const [files, problem] of [
    [{ [`${markup}.obj`]: "v 0 zero 0\n" }, /<img src=x>\.obj.*line 1/],
    [{ "Fox.gltf": gltf(CUBE, "Fox.bin")[0] }, /Fox\.bin.*not among the files/],
    [{ "house.ifc": "ISO-10303-21;" }, /IFC/],
    [{ "a.png": "", "b.txt": "" }, /^None of these files/],
    [{ "empty.json": '{"shapes": []}' }, /no surface/],
  ]) {
    await choose(page, files);
    assert.match(await text(page, "problem"), problem);
    assert.equal(await page.locator("img").count(), 0);
  }
  await page.mouse.move(...(await middle(page)));
  assert.deepEqual([await text(page, "name"), (await pick(page)).name], [`${markup}.glb`, markup]);
  assert.equal(await page.locator("img").count(), 0);
  await choose(page, { "cube.obj": obj(CUBE) });
  assert.equal(await text(page, "problem"), "");
});

test("a map and then a .glb are both upright and wholly in view", async (t) => {
  const page = await visit(t, { viewport: { width: 640, height: 700 } });
  const highest = async () => {
    const { peak, top, margin, area } = await silhouette(page);
    assert.ok(margin > 2 && area > 10_000, `${margin} px of margin, and an area of ${area}`);
    await page.mouse.move(peak, top + 2);
    return (await pick(page)).name;
  };
  await choose(page, { "map.obj": obj(mapped(MAST, ([x, y, z]) => [x + 85e3, y + 447e3, z])) });
  assert.equal(await highest(), "Mast");
  await page.mouse.wheel(0, -900);
  await choose(page, { "mast.glb": glb(yUp(MAST)) });
  assert.equal(await highest(), "Mast");
  await page.check("#up [value=z]");
  assert.equal(await highest(), "Yard");
});

test("each clue to the up axis overrides a format's custom", async (t) => {
  const page = await visit(t);
  const slope = (rise, north = 0) => ({
    Slope: [
      [0, north, 0],
      [9, north + 1, 1],
      [4, north + 9, rise],
    ],
  });
  const raster = "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 9\n20 4\n";
  for (const [name, data, up] of [
    ["no-clue.obj", obj(slope(9)), "y"],
    ["no-clue.stl", stl(slope(9)), "z"],
    ["map.obj", obj(slope(9, 447e3)), "z"],
    ["base.obj", obj({ ...MAST, Yard: box([-9, -9, 0], [9, 9, 0.2]) }), "z"],
    ["base.stl", stl(yUp(MAST)), "y"],
    ["terrain.obj", obj(slope(2)), "z"],
    ["terrain.glb", glb(slope(2)), "y"],
    ["steep.asc", raster, "z"],
  ]) {
    await choose(page, { [name]: data });
    assert.deepEqual([await text(page, "name"), await page.inputValue("#up :checked")], [name, up]);
  }
});

test("a module that cannot be fetched is one sentence, and a file can be tried again", async (t) => {
  const refuse = (files) => (page) => page.route(files, (it) => it.abort(), { times: 1 });
  const sentence = "planecast could not be downloaded, so check your connection and try again.";
  assert.equal(await text(await visit(t, { prepare: refuse("**/*.wasm") }), "problem"), sentence);
  const scriptless = await visit(t, { prepare: refuse("**/*.js") });
  assert.equal(await text(scriptless, "problem"), "The page did not start, so reload it.");

  const page = await visit(t, { prepare: refuse("**/full*.wasm") });
  await choose(page, { "cube.obj": obj(CUBE) });
  assert.equal(await text(page, "problem"), sentence);
  await choose(page, { "cube.obj": obj(CUBE) });
  assert.equal(await text(page, "name"), "cube.obj");
});
