/** Numbers from 0 up to 1, the same in every browser. It is a linear congruential generator. */
export function seeded(seed: number): () => number {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
