/** A module's memory as numbers. The view is renewed once the memory has grown. */
export class Heap {
  #numbers = new Float64Array(0);

  constructor(private readonly memory: WebAssembly.Memory) {}

  get numbers(): Float64Array {
    if (this.#numbers.length === 0) this.#numbers = new Float64Array(this.memory.buffer);
    return this.#numbers;
  }
}
