/** In milliseconds. Every process of a computer reads the same clock. */
export function clock() {
  return Number(process.hrtime.bigint() / 1000n) / 1000;
}
