/** The whole numbers from `from` to `to`, both included. */
export function range(from: number, to: number, step = 1): number[] {
  return Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, i) => from + i * step);
}

/** `from`, then its multiples by `factor`, `factor` squared and so on, up to `to`. */
export function geometric(from: number, to: number, factor: number): number[] {
  const values: number[] = [];
  for (let value = from; value <= to; value *= factor) values.push(value);
  return values;
}

export function isPrime(n: number): boolean {
  for (let factor = 2; factor * factor <= n; factor += factor === 2 ? 1 : 2) if (n % factor === 0) return false;
  return n > 1;
}

/** The lengths of one transform, slowest axis first. */
export type Size = readonly number[];

/** Reads a list such as `256 64x64`. */
export function sizes(list: string): Size[] {
  return list.trim().split(/\s+/).map((size) => size.split("x").map(Number));
}

/** Each length as a line, a square or a cube. */
export function cubes(lengths: readonly number[], dimension = 1): Size[] {
  return lengths.map((length) => Array<number>(dimension).fill(length));
}

/** Whether `n` has no prime factor above `bound`. */
function isSmooth(n: number, bound: number): boolean {
  for (let factor = 2; factor <= bound; factor++) while (n % factor === 0) n /= factor;
  return n === 1;
}

const FURTHER_KERNELS = sizes("7 11 13 14 21 22 26 28 42 44 49 52 56 84 88 104 112 121 168 169 176 208 224 336 343")
  .flat();

/** The sizes of rocFFT's suites, under the names by which Python suite files read them from `suites.lengths`. */
export const SIZES = {
  /** Lengths with a kernel of their own. */
  generated: cubes(range(2, 4096).filter((n) => isSmooth(n, 5) || FURTHER_KERNELS.includes(n))),
  /** Composite lengths that fall back to Bluestein's algorithm. */
  nonSupported1D: cubes(range(32, 2047).filter((n) => !isPrime(n) && !isSmooth(n, 17))),
  scaling2D: cubes([128, 512, 1024, 2048, 8192], 2),
  scaling3D: cubes([64, 128, 512, 1024, 2048], 3),
  small1d: sizes("24 48 52 60 64 68 72 80 96 100 128 168 200 256 280 330 336 512"),
  simpleL1D: sizes("6561 8192 10000 16384 32768 40000 65536"),
  large1d: sizes("8192 10000 10752 15625 16384 16807 18816 19683 21504 32256 43008"),
  misc2d: sizes("256x256 56x336 4096x4096 336x18816"),
  misc3d: sizes("256x256x256 336x336x56"),
  mgpu: sizes("256 256x256 256x256x256 128x256x512 512x512x512 630x630x630"),
  mpi: sizes("128x256x512 256x256x256 378x189x63 512x512x512 630x310x630"),
  qa1d10b: sizes("16777216 14348907 9765625"),
  qa2d10b: sizes("3125x3125 4096x4096 6561x6561"),
  qa3d10b: sizes("256x256x256 243x243x243 125x125x125"),
  qaReal3d10b: sizes("100x100x100 200x200x200 192x192x192"),
  md: sizes(`
    100x100x100 160x160x168 160x168x168 160x168x192 160x72x72 160x80x72 160x80x80 168x168x192 168x192x192 168x80x80
    192x192x192 192x192x200 192x200x200 192x84x84 192x96x84 192x96x96 200x100x96 200x200x200 200x96x96 208x100x100
    216x104x100 216x104x104 224x104x104 224x108x104 224x108x108 240x108x108 240x112x108 240x112x112 280x128x128 60x60x60
    64x64x52 64x64x64 72x72x52 72x72x72 80x80x80 84x84x72 96x96x96 108x108x80 216x216x216 128x128x256 240x224x224
    80x84x14 80x84x144 25x20x20 42x32x32 75x55x55`),
  large1DExtended: sizes(`
    4096 4704 4913 5488 6144 6561 8192 9216 10000 10240 10752 11200 12288 15625 16384 16807 17576 18816 19200 19683
    20480 21504 21952 23232 24576 26000 28672 32256 32768 34969 36864 38880 40000 40960 43008 46080 48000 49152 51200
    53248 57344 65536 68600 71344 73984 76832 79860 81920 83521 87808 95832 98304 102400 106496 110592 114688 131072
    262144`),
  mixed: sizes(`
    225 240 300 486 600 900 958 1014 1139 1250 1427 1463 1480 1500 1568 1608 1616 1638 1656 1689 1696 1708 1727 1744
    1752 1755 1787 1789 1828 1833 1845 1860 1865 1875 1892 1897 1899 1900 1903 1905 1912 1933 1938 1951 1952 1954 1956
    1961 1964 1976 1997 2004 2005 2006 2012 2016 2028 2033 2034 2038 2069 2100 2113 2116 2123 2136 2152 2160 2167 2181
    2182 2187 2205 2208 2242 2250 2251 2288 2306 2342 2347 2352 2355 2359 2365 2367 2383 2385 2387 2389 2429 2439 2445
    2448 2462 2467 2474 2478 2484 2486 2496 2500 2503 2519 2525 2526 2533 2537 2556 2558 2559 2566 2574 2576 2594 2604
    2607 2608 2612 2613 2618 2632 2635 2636 2641 2652 2654 2657 2661 2663 2678 2688 2690 2723 2724 2728 2729 2733 2745
    2755 2760 2772 2773 2780 2786 2789 2790 2805 2807 2808 2812 2815 2816 2820 2826 2830 2834 2841 2847 2848 2850 2852
    2853 2872 2877 2882 2883 2886 2887 2892 2893 2917 2922 2924 2926 2928 2929 2932 2933 2934 2938 2951 2960 2970 2979
    2990 2994 2998 2999 3000 3001 3003 3004 3008 3034 3035 3039 3040 3042 3048 3052 3055 3060 3065 4000 12000 24000`),
} as const;
