/** Gives a function that draws whole numbers below its limit, the same for the same seed. */
export function randomFrom(seed) {
  return (limit) => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((seed / 2 ** 32) * limit);
  };
}
