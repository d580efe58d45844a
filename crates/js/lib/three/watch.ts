/** Notices change without allocating: `see` the same values in the same order, and then `settle`. */
export class Watch {
  readonly #seen: unknown[] = [];
  #at = 0;
  #hasChanged = false;

  see(value: unknown): void {
    if (this.#seen[this.#at] !== value) {
      this.#seen[this.#at] = value;
      this.#hasChanged = true;
    }
    this.#at++;
  }

  /** Whether anything has differed from the last time. */
  settle(): boolean {
    const hasChanged = this.#hasChanged || this.#at !== this.#seen.length;
    if (hasChanged) this.#seen.length = this.#at;
    this.#at = 0;
    this.#hasChanged = false;
    return hasChanged;
  }
}
