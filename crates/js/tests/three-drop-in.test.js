import assert from "node:assert/strict";
import { test } from "node:test";

import * as planecast from "planecast/three";
import * as THREE from "three";

import { heap } from "../dist/three/bounds-tree.js";
import { seeded } from "./shapes.js";
import * as scenes from "./three-scenes.js";

const { acceleratedRaycast, computeBoundsTree, disposeBoundsTree } = planecast;
const { assertAgree, assertSame, knot, material, place, raycasters, vector } = scenes;

const { Mesh } = THREE;
const { raycast: plainRaycast } = Mesh.prototype;
Object.assign(THREE.BufferGeometry.prototype, { computeBoundsTree, disposeBoundsTree });
Mesh.prototype.raycast = acceleratedRaycast;

function plainly(raycaster, root) {
  scenes.forgetBounds(root);
  Mesh.prototype.raycast = plainRaycast;
  try {
    return raycaster.intersectObject(root);
  } finally {
    Mesh.prototype.raycast = acceleratedRaycast;
  }
}

const agree = (root, rays) =>
  assertAgree(
    (it) => it.intersectObject(root),
    (it) => plainly(it, root),
    rays,
  );

function withTree(mesh) {
  mesh.geometry.computeBoundsTree();
  mesh.updateMatrixWorld();
  return mesh;
}

/** How many triangles three.js solves for a ray. It is 512 for a knot with no tree. */
function trianglesSolved(t, root) {
  const { mock } = t.mock.method(THREE.Ray.prototype, "intersectTriangle");
  new THREE.Raycaster(vector(0.1, 0.2, 0.3), vector(1, 0, 0)).intersectObject(root);
  mock.restore();
  return mock.callCount();
}

const down = (x, y, z = 1, ...range) =>
  new THREE.Raycaster(vector(x, y, z), vector(0, 0, -1), ...range);

for (const [name, mesh] of scenes.variedMeshes()) {
  test(`a mesh gives three.js's intersections: ${name}`, (t) => {
    const { index } = mesh.geometry;
    const order = index?.array.slice();
    const root = new THREE.Group().add(withTree(mesh));
    assert.equal(trianglesSolved(t, root) < 10, !name.includes("starts within"));
    agree(place(root, seeded(name.length), 0.3));
    assert.equal(mesh.geometry.index, index);
    assert.deepEqual(index?.array, order);
  });
}

test("so do sheared and mirrored meshes, which share a geometry", () => {
  const [random, geometry, root] = [seeded(1), knot(), new THREE.Group()];
  geometry.computeBoundsTree({ strategy: planecast.SAH, targetLeafSize: 1, indirect: true });
  for (let at = 0; at < 9; at++) {
    root.add(place(new Mesh(geometry, material(scenes.SIDES[at % 3])), random));
  }
  agree(place(root, random));
});

test("so do meshes that are tiny, huge or far from zero, and rays from far away", () => {
  for (const size of [1e-6, 1e6]) {
    agree(withTree(new Mesh(knot().scale(size, size, size))), raycasters(60, { size }));
    const scaled = new Mesh(knot());
    scaled.scale.setScalar(size);
    agree(withTree(scaled), raycasters(60, { size }));
  }
  const centre = vector(3e4, -2e4, 1e4);
  agree(withTree(new Mesh(knot().translate(...centre))), raycasters(60, { centre }));
  const distant = raycasters(60).map(
    ({ ray }) => new THREE.Raycaster(ray.at(-1e6, vector()), ray.direction),
  );
  agree(withTree(new Mesh(knot())), distant);
});

test("nothing hits a mesh that is scaled to zero, or a ray that is not finite", () => {
  const mesh = withTree(new Mesh(new THREE.PlaneGeometry(), material()));
  assert.equal(down(0.1, 0.2).intersectObject(mesh).length, 1);
  for (const ray of [down(NaN, 0.2), down(0.1, 0.2, Infinity), down(0.1, 0.2, 1, 2, 0.5)]) {
    assert.deepEqual(ray.intersectObject(mesh), []);
  }
  for (const scale of [
    [1, 1, 0],
    [0, 0, 0],
  ]) {
    mesh.scale.set(...scale);
    mesh.updateMatrixWorld();
    assertSame(down(0.1, 0.2).intersectObject(mesh), plainly(down(0.1, 0.2), mesh));
  }
});

test("instances are hit, through three.js's loop or through this one", (t) => {
  const mesh = withTree(scenes.instanced(knot(), 6, seeded(2)));
  mesh.setMatrixAt(1, new THREE.Matrix4().makeScale(0, 0, 0));
  mesh.count = 5;
  agree(mesh);
  assert.ok(trianglesSolved(t, mesh) < 40);
  const twin = Object.assign(mesh.clone(), { raycast: acceleratedRaycast });
  const asMesh = (it) => it.intersectObject(twin).map((hit) => ({ ...hit, object: mesh }));
  assertAgree(asMesh, (it) => plainly(it, mesh));
});

test("what no tree can answer goes to three.js", () => {
  const morphed = withTree(scenes.morphed());
  agree(morphed);
  morphed.morphTargetInfluences[0] = 0.6;
  agree(morphed);
  agree(new Mesh(knot()));

  const others = [scenes.skinned(), scenes.batched(seeded(3)), new THREE.Points(knot())];
  for (const object of [...others, new THREE.LineSegments(knot())].map(withTree)) {
    const { raycast } = object;
    const through = (method) => (it) =>
      it.intersectObject(Object.assign(object, { raycast: method }));
    assertAgree(through(acceleratedRaycast), through(raycast), raycasters(30));
  }
});

test("so does a geometry with a NaN, until it is mended", (t) => {
  const { mock } = t.mock.method(console, "warn", () => {});
  const mesh = new Mesh(knot());
  const { position } = mesh.geometry.attributes;
  mesh.geometry.computeBoundingSphere();
  position.setX(0, NaN);
  assert.equal(trianglesSolved(t, withTree(mesh)), 512);
  assert.match(mock.calls[0].arguments[0], /NaN/);
  position.setX(0, 1).needsUpdate = true;
  assert.ok(trianglesSolved(t, mesh) < 10);
  assert.deepEqual(down(0, 0).intersectObject(withTree(new Mesh())), []);
});

test("a tree follows its geometry", (t) => {
  const mesh = withTree(new Mesh(knot(), material(THREE.FrontSide)));
  const { geometry } = mesh;
  const changes = [
    () => geometry.rotateX(1).translate(1, 0, 0),
    () => geometry.setAttribute("position", knot().attributes.position),
    () => {
      geometry.index.array.reverse();
      geometry.index.needsUpdate = true;
    },
    () => geometry.setIndex([...geometry.index.array.subarray(600)]),
    () => {
      geometry.attributes.position.array.reverse();
      geometry.boundsTree.refit();
    },
    () => geometry.copy(knot().toNonIndexed()),
    () => geometry.dispose(),
  ];
  for (const change of changes) {
    change();
    agree(mesh, raycasters(60));
    assert.ok(trianglesSolved(t, mesh) < 10);
  }
  geometry.disposeBoundsTree();
  assert.equal(geometry.boundsTree, null);
  assert.equal(trianglesSolved(t, mesh), 512);

  const [, interleaved] = scenes.variedMeshes().find(([name]) => name === "interleaved");
  withTree(interleaved).geometry.rotateY(1);
  agree(interleaved);
});

test("a tree's memory is freed with it, or with its geometry, or by the next tree", async () => {
  const [{ memory }, kept, large] = [heap, [], new THREE.SphereGeometry(1, 64, 32)];
  const ends = ["disposeBoundsTree", "dispose"];
  const round = (at) => {
    const geometry = large.clone();
    // The collector may have no part in it.
    kept.push(geometry.computeBoundsTree(), geometry.computeBoundsTree());
    geometry[ends[at % 2]]();
  };
  for (let at = 0; at < 4; at++) round(at);
  const size = memory.buffer.byteLength;
  for (let at = 0; at < 60; at++) round(at);
  assert.equal(memory.buffer.byteLength, size);
});

test("a ray hits the surface that it starts on, and `near` and `far` are exact", () => {
  const mesh = withTree(new Mesh(new THREE.PlaneGeometry(), material()));
  const cases = [
    [1, 0],
    [1, 1e-9],
    [0, -1e-9],
    [1, 1, 1, 1],
    [0, 1, 1 + 1e-12],
    [0, 1, 0, 1 - 1e-12],
  ];
  for (const [count, ...rest] of cases) {
    for (const firstHitOnly of [false, true]) {
      const raycaster = Object.assign(down(0.1, 0.2, ...rest), { firstHitOnly });
      assert.equal(raycaster.intersectObject(mesh).length, count);
      assertSame(raycaster.intersectObject(mesh), plainly(raycaster, mesh));
    }
  }
});

test("a shared edge counts once, where three.js counts it twice", () => {
  const mesh = withTree(new Mesh(new THREE.PlaneGeometry()));
  assert.equal(plainly(down(0.25, 0.25), mesh).length, 2);
  assert.equal(down(0.25, 0.25).intersectObject(mesh).length, 1);
  assert.equal(down(0.5, -0.5).intersectObject(mesh).length, 1);
});

test("no ray slips through at a vertex or an edge", () => {
  const geometry = new THREE.IcosahedronGeometry(1, 6);
  const { position } = geometry.attributes;
  const origin = vector(0.1, 0.2, 0.3);
  for (const side of [THREE.BackSide, THREE.DoubleSide]) {
    const mesh = withTree(new Mesh(geometry, material(side)));
    for (let at = 0; at < position.count; at += 3) {
      const [a, b] = [at, at + 1].map((it) => vector().fromBufferAttribute(position, it));
      for (const target of [a, b.lerp(a, 0.3)]) {
        const direction = target.clone().sub(origin).normalize();
        const hits = new THREE.Raycaster(origin, direction).intersectObject(mesh);
        assert.equal(hits.length, 1);
        assert.ok(hits[0].point.distanceTo(target) < 1e-6);
      }
    }
  }
});

test("a function on the wrong prototype says so", () => {
  assert.throws(() => computeBoundsTree.call(new Mesh()), /TypeError: `this` is of type Mesh/);
  assert.throws(
    () => acceleratedRaycast.call(new THREE.Group(), down(0, 0), []),
    /TypeError: `this`/,
  );
});
