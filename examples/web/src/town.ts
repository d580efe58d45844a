/** The built-in model, in metres. People compare their speeds on it, so a change spoils old results. */

import { Scene } from "planecast";

import type { Model } from "./model.js";
import { seeded } from "./random.js";
import { type HalfSize, type Mesh, frustum, sphere } from "./solids.js";
import { type Vec3, add, scale } from "./vector.js";

/** The blocks, with north at the top: houses, offices, parks and the church. */
const PLAN = ["hhooh", "hoohp", "hhchh", "phphh", "hhhhp"];
const STREETS = ["North Road", "Exchange Street", "Church Street", "Mill Lane", "Quay Street"];
/** From one block's centre to the next. */
const PITCH = 40;
const KERB = 0.2;

const ASPHALT: Vec3 = [132, 135, 144];
const PAVING: Vec3 = [208, 202, 190];
const GRASS: Vec3 = [150, 182, 116];
const BARK: Vec3 = [118, 92, 72];
const STONE: Vec3 = [234, 224, 202];
const SLATE: Vec3 = [104, 128, 138];
const GLASS: Vec3 = [170, 200, 222];
const PLASTERS: Vec3[] = [
  [248, 240, 224],
  [244, 216, 168],
  [232, 192, 176],
  [212, 222, 226],
];
const TILES: Vec3[] = [[206, 104, 74], [180, 92, 72], [220, 132, 88], SLATE];
const LEAVES: Vec3[] = [
  [96, 150, 88],
  [122, 168, 86],
  [78, 134, 96],
];

const CROWN = sphere(3);

export async function buildTown(): Promise<Model> {
  const scene = await Scene.create();
  const { colours } = new Town(scene);
  const colour = (shape: number): Vec3 => colours[shape];
  return { name: "Built-in town", scene, bounds: scene.bounds!, up: "z", colour, warnings: [] };
}

class Town {
  /** By the shapes' ids. */
  readonly colours: Vec3[] = [];
  readonly #random = seeded(1);
  #trees = 0;

  constructor(private readonly scene: Scene) {
    const middle = (PLAN.length - 1) / 2;
    PLAN.forEach((blocks, row) =>
      [...blocks].forEach((kind, column) => {
        const centre: Vec3 = [(column - middle) * PITCH, (middle - row) * PITCH, 0];
        this.#add(
          STREETS[row],
          ASPHALT,
          frustum(add(centre, [0, 0, -3]), [PITCH / 2, PITCH / 2], 3),
        );
        this.#block(kind, centre, (plot) => `${4 * column + plot + 1} ${STREETS[row]}`);
      }),
    );
  }

  #block(kind: string, centre: Vec3, address: (plot: number) => string): void {
    const [name, colour] = "hp".includes(kind) ? ["Lawn", GRASS] : ["Square", PAVING];
    this.#add(name, colour, frustum(centre, [16.5, 16.5], KERB));
    const at = (x: number, y: number): Vec3 => add(centre, [x, y, KERB]);
    if (kind === "o") this.#office(address(0), at(0, 0));
    if (kind === "c") this.#church(at(0, 0));
    if (kind === "h") {
      [at(-9, -9), at(9, -9), at(-9, 9), at(9, 9)].forEach((it, plot) =>
        this.#house(address(plot), it),
      );
      [at(0, 0), at(-14, 0), at(14, 0)].forEach((it) => this.#tree(it, this.#between(1.8, 2.6)));
    }
    if (kind === "p") {
      for (const x of [-11, 0, 11]) {
        for (const y of [-11, 0, 11]) {
          const foot = at(x + this.#between(-3, 3), y + this.#between(-3, 3));
          this.#tree(foot, this.#between(2.2, 4));
        }
      }
    }
  }

  #house(name: string, foot: Vec3): void {
    const [long, short, height] = [
      this.#between(5, 6),
      this.#between(3.5, 4.5),
      this.#between(4, 11),
    ];
    const [x, y] = this.#random() < 0.5 ? [long, short] : [short, long];
    const ridge: HalfSize = x > y ? [x + 0.5, 0] : [0, y + 0.5];
    const eaves = add(foot, [0, 0, height]);
    const chimney = frustum(add(eaves, [x / 3, y / 3, 0]), [0.45, 0.45], short + 0.6);
    this.#add(name, this.#oneOf(PLASTERS), frustum(foot, [x, y], height), chimney);
    this.#add(
      `${name}, roof`,
      this.#oneOf(TILES),
      frustum(eaves, [x + 0.5, y + 0.5], short, ridge),
    );
  }

  #office(name: string, foot: Vec3): void {
    const [x, y, storeys] = [
      this.#between(8, 12),
      this.#between(8, 12),
      Math.floor(this.#between(6, 14)),
    ];
    const floors = Array.from({ length: storeys }, (_, storey) =>
      frustum(add(foot, [0, 0, 3.2 * (storey + 1)]), [x + 0.6, y + 0.6], 0.7),
    );
    this.#add(name, GLASS, frustum(foot, [x, y], 3.2 * storeys + 0.3));
    this.#add(`${name}, floors`, PLASTERS[0], ...floors);
  }

  #church(foot: Vec3): void {
    const [nave, tower] = [add(foot, [3, 0, 0]), add(foot, [-10, 0, 0])];
    this.#add("Church", STONE, frustum(nave, [10, 6], 11), frustum(tower, [3.5, 3.5], 26));
    this.#add("Church, roof", SLATE, frustum(add(nave, [0, 0, 11]), [10.5, 6.5], 7, [10.5, 0]));
    this.#add("Church, spire", SLATE, frustum(add(tower, [0, 0, 26]), [4, 4], 17, [0, 0]));
  }

  #tree(foot: Vec3, radius: number): void {
    const [name, heart] = [`Tree ${++this.#trees}`, add(foot, [0, 0, 1.8 * radius])];
    this.#add(`${name}, trunk`, BARK, frustum(foot, [0.3, 0.3], radius));
    this.#add(
      name,
      this.#oneOf(LEAVES),
      CROWN.map((it) => add(heart, scale(it, radius))),
    );
  }

  #add(name: string, colour: Vec3, ...meshes: Mesh[]): void {
    this.colours[this.scene.addMesh(Float32Array.from(meshes.flat(2)), null, { name })] = colour;
  }

  #between(least: number, most: number): number {
    return least + (most - least) * this.#random();
  }

  #oneOf<T>(choices: T[]): T {
    return choices[Math.floor(this.#between(0, choices.length))];
  }
}
