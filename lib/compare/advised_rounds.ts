const MOST_ROUNDS = 10_000;

/** The first number above `done` in 1, 2, ... 10, 15, 20, ... 100, 150, ... that is enough. At most 10,000. */
export function firstEnough(done: number, isEnough: (rounds: number) => boolean): number {
  let rounds = done;
  while (rounds < MOST_ROUNDS) {
    const step = rounds < 10 ? 1 : 10 ** Math.floor(Math.log10(rounds)) / 2;
    rounds = (Math.floor(rounds / step) + 1) * step;
    if (isEnough(rounds)) break;
  }
  return rounds;
}
