import assert from "node:assert/strict";
import { test } from "node:test";

import { NO_SHAPE } from "planecast";
import { Mirror, cameraOf } from "planecast/three";
import * as THREE from "three";

import { leanModule } from "../dist/module.js";
import { seeded } from "./shapes.js";
import * as scenes from "./three-scenes.js";

const { assertAgree, assertSame, knot, material, place, raycasters, vector } = scenes;
const { Group, Mesh } = THREE;

/** Updates a mirror, and holds its single rays and its batches to a raycaster's hits that `keep` keeps. */
async function agree(mirror, { keep = () => true, rays = raycasters(90), layers = 1 } = {}) {
  mirror.update();
  scenes.forgetBounds(mirror.root);
  for (const it of rays) it.layers.mask = layers;
  const expected = new Map(rays.map((it) => [it, it.intersectObject(mirror.root).filter(keep)]));
  assertAgree(
    (it) => mirror.intersect(it),
    (it) => expected.get(it),
    rays,
  );

  const hits = await mirror.scene.all(
    rays.map((it) => it.ray.origin),
    rays.map((it) => it.ray.direction),
    {
      tMin: rays.map((it) => it.near),
      tMax: rays.map((it) => it.far),
      mask: layers,
      cullBack: true,
    },
  );
  const found = rays.map(() => []);
  hits.ray.forEach((ray, row) => {
    const it = mirror.intersectionAt(hits, row, rays[ray].ray);
    assert.ok(Math.abs(hits.t[row] - it.distance) < 1e-3);
    assert.equal(mirror.faceIndexOf(hits.shape[row], hits.primitive[row]), it.faceIndex);
    assert.ok(mirror.shapesOf(it.object, it.instanceId ?? it.batchId).includes(hits.shape[row]));
    found[ray].push(it);
  });
  rays.forEach((it, at) => assertSame(found[at], expected.get(it)));
}

/** Counts the calls that edit a scene during an update. */
function editsOf(t, mirror) {
  const names = ["addMesh", "addInstance", "setVertices", "setTransforms", "setLayers", "remove"];
  const mocks = names.map((it) => t.mock.method(mirror.scene, it).mock);
  mirror.update();
  const counts = mocks.map((it, at) => [names[at], it.callCount()]);
  mocks.forEach((it) => it.restore());
  return Object.fromEntries(counts.filter(([, count]) => count > 0));
}

for (const [name, mesh] of scenes.variedMeshes()) {
  test(`a mirror gives three.js's intersections: ${name}`, async () => {
    await agree(await Mirror.create(place(new Group().add(mesh), seeded(name.length), 0.3)));
  });
}

test("a mirror follows a random scene through random changes", async () => {
  const [random, root] = [seeded(5), new Group()];
  const any = (list) => list[Math.floor(random() * list.length)];
  const geometries = [knot(), new THREE.BoxGeometry(), new THREE.ConeGeometry(1, 2, 7)];
  const anyMaterial = () => material(any(scenes.SIDES));
  const meshes = () => root.getObjectsByProperty("isMesh", true);
  const add = () => root.add(place(new Mesh(any(geometries), anyMaterial()), random, 2));
  const changes = [
    add,
    () => root.add(scenes.instanced(any(geometries), 3, random)),
    () => any(meshes()).removeFromParent(),
    () => place(any(meshes()), random, 2),
    () => place(root, random, 0.2).scale.setScalar(1),
    () => (any(meshes()).geometry = any(geometries)),
    () => (any(meshes()).material = anyMaterial()),
    () => (any(meshes()).material.side = any(scenes.SIDES)),
    () => any(meshes()).layers.toggle(0),
    () => any(meshes()).scale.setScalar(0),
    () => any(geometries).rotateX(random()),
    () => any(geometries).setDrawRange(3 * any([0, 1, 2]), any([24, Infinity])),
    () => {
      const { index } = any(geometries);
      index.array.reverse();
      index.needsUpdate = true;
    },
  ];
  for (let at = 0; at < 8; at++) add();
  const mirror = await Mirror.create(root);
  for (let round = 0; round < 40; round++) {
    for (let at = 0; at < 3; at++) any(changes)();
    await agree(mirror, { rays: raycasters(20, { seed: round }) });
  }
  root.clear();
  mirror.update();
  assert.equal(mirror.scene.size, 0);
});

test("an update edits only what has changed, and shared geometry has one tree", async (t) => {
  const [random, geometry, root] = [seeded(6), knot(), new Group()];
  const [mesh, many] = [new Mesh(geometry), scenes.instanced(geometry, 5, random)];
  const mirror = await Mirror.create(root);
  root.add(mesh, many);
  assert.deepEqual(editsOf(t, mirror), { addMesh: 1, addInstance: 5 });
  assert.deepEqual(editsOf(t, mirror), {});
  const [id] = mirror.shapesOf(many, 3);
  assert.deepEqual(mirror.sourceOf(id), { object: many, instanceId: 3 });

  many.setMatrixAt(3, new THREE.Matrix4().makeScale(1, 0, 1));
  assert.deepEqual(editsOf(t, mirror), { setLayers: 1 });
  await agree(mirror);
  many.setMatrixAt(3, new THREE.Matrix4().setPosition(NaN, Infinity, 0));
  assert.deepEqual(editsOf(t, mirror), {});
  many.setMatrixAt(3, scenes.anyMatrix(random, 1));
  many.count = 4;
  assert.deepEqual(editsOf(t, mirror), { setLayers: 1, setTransforms: 1, remove: 1 });
  assert.deepEqual([mirror.shapesOf(many, 3), mirror.shapesOf(many, 4)], [[id], []]);
  await agree(mirror);

  geometry.rotateX(1);
  assert.deepEqual(editsOf(t, mirror), { setVertices: 1, addInstance: 4, remove: 4 });
  assert.equal(mirror.sourceOf(id), null);
  root.clear().add(new Mesh(geometry));
  assert.deepEqual(editsOf(t, mirror), { addInstance: 1, remove: 5 });
});

test("an update notices each change of what a mesh draws", async () => {
  const [, mesh] = scenes.variedMeshes().find(([name]) => name === "groups");
  const [mirror, [group]] = [await Mirror.create(mesh), mesh.geometry.groups];
  const changes = [
    () => (group.count = 300),
    () => (group.start = 150),
    () => (group.materialIndex = 1),
    () => (mesh.material[1].side = THREE.FrontSide),
    () => (mesh.geometry.drawRange.start = 300),
    () => (mesh.geometry.drawRange.count = 900),
    () => mesh.geometry.groups.pop(),
    () => mesh.geometry.setIndex(null).copy(knot().toNonIndexed()).addGroup(0, 1200, 2),
  ];
  for (const change of changes) {
    change();
    await agree(mirror, { rays: raycasters(60) });
  }
});

test("a mirror follows poses", async (t) => {
  const [morphed, skinned] = [scenes.morphed(), scenes.skinned()];
  const twin = place(morphed.clone(), seeded(1));
  const mirror = await Mirror.create(new Group().add(morphed, twin, place(skinned, seeded(2))));
  await agree(mirror, { rays: raycasters(40) });
  assert.deepEqual(editsOf(t, mirror), {});
  morphed.morphTargetInfluences[0] = 0.7;
  skinned.skeleton.bones[1].rotation.x = 0.5;
  assert.deepEqual(editsOf(t, mirror), { setVertices: 2 });
  await agree(mirror, { rays: raycasters(40) });
});

test("a mirror follows a batch", async (t) => {
  const [random, root] = [seeded(4), new Group()];
  const [batch, mirror] = [scenes.batched(random), await Mirror.create(root)];
  root.add(batch);
  assert.deepEqual(editsOf(t, mirror), { addMesh: 2, addInstance: 2 });
  await agree(mirror);
  batch.setVisibleAt(2, true).setVisibleAt(3, false).setGeometryIdAt(4, 1);
  batch.setMatrixAt(batch.addInstance(1), scenes.anyMatrix(random, 1));
  await agree(mirror);
  batch.setGeometryAt(0, new THREE.BoxGeometry(2, 1, 0.5));
  await agree(mirror);
});

test("layers, `visibleOnly` and `exclude` choose what is hit", async () => {
  const random = seeded(8);
  const [a, b, c, d] = [0, 1, 2, 3].map(() => place(new Mesh(knot(), material()), random));
  const hidden = Object.assign(new Group().add(a), { visible: false });
  const root = new Group().add(hidden, b, c, d);
  b.material.visible = false;
  c.layers.set(31);
  const everything = await Mirror.create(root);
  for (const layers of [1, 1 << 31, -1]) await agree(everything, { layers });

  const visible = await Mirror.create(root, { visibleOnly: true });
  await agree(visible, { keep: (it) => it.object === d });
  assert.equal((await Mirror.create(a, { visibleOnly: true })).scene.size, 0);
  [hidden.visible, d.visible] = [true, false];
  await agree(visible, { keep: (it) => it.object === a });
  const filtered = await Mirror.create(root, { exclude: (it) => it === hidden });
  await agree(filtered, { keep: (it) => it.object !== a });
});

test("a closed mesh has an inside, whatever its groups and its side", async () => {
  for (const side of scenes.SIDES) {
    const box = new Mesh(
      new THREE.BoxGeometry(),
      Array.from({ length: 6 }, () => material(side)),
    );
    const { scene } = await Mirror.create(box);
    assert.deepEqual([...(await scene.contains([0.4, 0, 0, 0.6, 0, 0]))], [1, 0]);
  }
});

test("a hit at an edge lies on the ray, from either side", async () => {
  for (const side of [THREE.BackSide, THREE.DoubleSide]) {
    const geometry = new THREE.IcosahedronGeometry(1, 3);
    const [mirror, origin] = [
      await Mirror.create(new Mesh(geometry, material(side))),
      vector(0.1, 0.2, 0.3),
    ];
    for (let at = 0; at < geometry.attributes.position.count; at += 3) {
      const [a, b] = [at, at + 1].map((it) =>
        vector().fromBufferAttribute(geometry.attributes.position, it),
      );
      const raycaster = new THREE.Raycaster(origin, a.lerp(b, 0.3).clone().sub(origin).normalize());
      assert.deepEqual(
        mirror.intersect(raycaster).map((it) => it.point.distanceTo(a) < 1e-6),
        [true],
      );
    }
  }
});

test("what a mirror skips is warned of once, and a shape of the user's is left alone", async () => {
  const own = Object.assign(new Mesh(knot()), { raycast() {} });
  const root = new Group().add(new THREE.Points(knot()), new THREE.Line(knot()), own);
  const warnings = [];
  const mirror = await Mirror.create(root, { onWarning: (it) => warnings.push(it) });
  const sphere = mirror.scene.addSphere(1);
  mirror.update();
  assert.deepEqual(
    warnings.map((it) => it.match(/skips a (\w+)/)[1]),
    ["Points", "Line", "Mesh"],
  );
  assert.deepEqual([...mirror.scene.ids()], [sphere]);
  assert.deepEqual([mirror.sourceOf(sphere), mirror.sourceOf(NO_SHAPE)], [null, null]);
  assert.deepEqual(mirror.intersect(new THREE.Raycaster(vector(0, 0, 3))), []);
});

test("a faulty mesh is named, and the others are still followed", async () => {
  const [bad, good] = [Object.assign(new Mesh(knot()), { name: "Bad" }), new Mesh(knot())];
  const mirror = await Mirror.create(new Group().add(bad, good));
  const { position } = bad.geometry.attributes;
  position.setX(0, NaN).needsUpdate = true;
  good.position.x = 1;
  for (let at = 0; at < 2; at++)
    assert.throws(() => mirror.update(), /RangeError: `root` .*"Bad".*NaN/);
  assert.deepEqual(mirror.shapesOf(bad), []);
  assert.equal(mirror.scene.getTransform(mirror.shapesOf(good)[0])[12], 1);
  position.setX(0, 1).needsUpdate = true;
  await agree(mirror);
});

test("a geometry that changes in each frame takes no more memory as time goes by", async () => {
  const [{ memory }, mesh, sizes] = [
    await leanModule(),
    new Mesh(new THREE.SphereGeometry(1, 64, 32)),
    [],
  ];
  const mirror = await Mirror.create(mesh);
  for (let frame = 0; frame < 60; frame++) {
    mesh.geometry.setDrawRange(3 * frame, 9000);
    mirror.update();
    sizes.push(memory.buffer.byteLength);
  }
  assert.equal(mirror.scene.size, 1);
  assert.equal(sizes.at(-1), sizes[10]);
});

test("`cameraOf` has the rays of a camera, from its near plane to its far one", async () => {
  const mirror = await Mirror.create(new Mesh(knot(), material()));
  const [width, height, near, far] = [12, 9, 4.8, 5.5];
  const cameras = [
    new THREE.PerspectiveCamera(40, width / height, near, far),
    new THREE.OrthographicCamera(-2, 1.8, 1.5, -1.7, near, far),
  ];
  for (const camera of cameras) {
    camera.position.set(3, 0.1, 4);
    camera.lookAt(0, 0, 0);
    camera.updateMatrixWorld();
    const expected = Array.from({ length: width * height }, (_, at) => {
      const [x, y] = [((at % width) + 0.5) / width, (Math.floor(at / width) + 0.5) / height];
      const raycaster = new THREE.Raycaster();
      raycaster.setFromCamera(new THREE.Vector2(2 * x - 1, 1 - 2 * y), camera);
      const depthOf = (it) => -it.point.clone().applyMatrix4(camera.matrixWorldInverse).z;
      const hit = raycaster
        .intersectObject(mirror.root)
        .find((it) => depthOf(it) > near && depthOf(it) < far);
      return { ray: raycaster.ray, hit };
    });
    assert.ok(expected.filter((it) => it.hit).length > 20);

    for (const coordinateSystem of [THREE.WebGLCoordinateSystem, THREE.WebGPUCoordinateSystem]) {
      for (const _reversedDepth of [false, true]) {
        Object.assign(camera, { coordinateSystem, _reversedDepth }).updateProjectionMatrix();
        for (const each of [camera, camera.clone()]) {
          const hits = await mirror.scene.nearest(cameraOf(each, width, height));
          expected.forEach(({ ray, hit }, row) => {
            const found = mirror.intersectionAt(hits, row, ray);
            assertSame(found ? [found] : [], hit ? [hit] : []);
          });
        }
      }
    }
  }
});

test("bad input names its argument", async () => {
  const mesh = new Mesh(new THREE.BoxGeometry());
  await assert.rejects(Mirror.create({}), /TypeError: `root`/);
  await assert.rejects(Mirror.create(mesh, { visible: true }), /TypeError: `visible`/);
  await assert.rejects(Mirror.create(mesh, { visibleOnly: 1 }), /TypeError: `visibleOnly`/);
  await assert.rejects(Mirror.create(mesh, { exclude: [] }), /TypeError: `exclude`/);
  const [mirror, ray] = [await Mirror.create(mesh), new THREE.Ray(vector(0, 0.1, 3))];
  const hits = await mirror.scene.nearest(ray.origin, ray.direction);
  const faults = [
    [() => new Mirror(mesh), /TypeError: make a `mirror`/],
    [() => mirror.sourceOf("0"), /TypeError: `shape`/],
    [() => mirror.shapesOf(0), /TypeError: `object`/],
    [() => mirror.shapesOf(mesh, -1), /RangeError: `instance`/],
    [() => mirror.faceIndexOf(1, 0), /RangeError: `shape`/],
    [() => mirror.faceIndexOf(0, 12), /RangeError: `primitive`/],
    [() => mirror.intersectionAt(hits.t, 0, ray), /TypeError: `hits`/],
    [() => mirror.intersectionAt(hits, 1, ray), /RangeError: `row`/],
    [() => mirror.intersectionAt(hits, 0), /TypeError: `ray`/],
    [() => mirror.intersect(ray), /TypeError: `raycaster`/],
    [() => cameraOf(mesh, 1, 1), /TypeError: `camera`/],
    [() => cameraOf(new THREE.ArrayCamera(), 1, 1), /TypeError: `camera`/],
    [() => cameraOf(new THREE.PerspectiveCamera(), 0, 1), /RangeError: `width`/],
  ];
  for (const [call, message] of faults) assert.throws(call, message);
  mirror.dispose();
  assert.throws(() => mirror.update(), /TypeError: .* disposed/);
});

/** Boxes that share a geometry, 10 apart, and a ray down at the first. */
async function boxes(options) {
  const geometry = new THREE.BoxGeometry();
  const [a, b] = [new Mesh(geometry), new Mesh(geometry).translateX(10)];
  const mirror = await Mirror.create(new Group().add(a, b), options);
  const ray = new THREE.Ray(new THREE.Vector3(0.1, 5, 0.2), new THREE.Vector3(0, -1, 0));
  return { mirror, a, b, ray };
}

for (const [name, change] of Object.entries({
  moves: (mesh) => mesh.position.set(3, 1, 0),
  "moves along the ray": (mesh) => mesh.position.set(0, 1, 0),
  "is deformed": (mesh) => mesh.geometry.scale(3, 3, 3),
})) {
  test(`a batch's intersection is as it was cast, if the mesh ${name} meanwhile`, async () => {
    const { mirror, a, ray } = await boxes();
    const cast = () => mirror.scene.nearest(ray.origin, ray.direction);
    const [before, hits] = [mirror.intersectionAt(await cast(), 0, ray), cast()];
    change(a);
    mirror.update();
    const { point, uv, distance, faceIndex } = mirror.intersectionAt(await hits, 0, ray);
    assert.ok(point.distanceTo(before.point) < 1e-6 && uv.distanceTo(before.uv) < 1e-6);
    assert.deepEqual([Math.fround(distance), faceIndex], [4.5, before.faceIndex]);
  });
}

test("a shape that is replaced keeps its transmittance", async () => {
  const { mirror, a } = await boxes();
  for (const id of mirror.shapesOf(mirror.root)) mirror.scene.setTransmittance(id, 0.5);
  const light = async () => [...(await mirror.scene.exposure([0, -2, 0, 10, -2, 0], [0, 1, 0]))];
  const before = await light();
  assert.ok(before.every((it) => it > 0 && it < 1));
  for (const attribute of [a.geometry.attributes.position, a.geometry.index]) {
    attribute.needsUpdate = true;
    mirror.update();
    assert.deepEqual(await light(), before);
  }
});

test("a move beyond float32 holds up no other", async () => {
  const { mirror, a, b } = await boxes();
  [a.name, a.position.y, b.position.x] = ["stray", 1e40, 20];
  assert.throws(() => mirror.update(), /RangeError.*"stray".*too large/);
  assert.equal(mirror.scene.getTransform(mirror.shapesOf(b)[0])[12], 20);
});

test("a mirror whose root is excluded says so", async () => {
  const warnings = [];
  await boxes({ exclude: (it) => !it.isMesh, onWarning: (it) => warnings.push(it) });
  assert.match(warnings.join(), /empty.*root/);
});
