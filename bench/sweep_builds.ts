// What -j saves in a sweep of real compiles, and what the cache saves in the next. It needs two idle cores.
import { join } from "node:path";
import { removeIfPresent } from "../lib/system/files.ts";
import { conclude, type Contender, race, scratchFolder, script } from "./support.ts";

const ROUNDS = 3;
const SOURCE = `#include <algorithm>
#include <array>
#include <iostream>
#include <map>
int main(int argc, char**) {
  std::map<int, std::array<float, T * U>> tiles;
  for (auto& value : tiles[argc]) std::cin >> value;
  std::sort(tiles[argc].begin(), tiles[argc].end());
  std::cout << tiles[argc][T / 2];
}
`;

const cwd = scratchFolder();
Deno.writeTextFileSync(join(cwd, "tiles.cc"), SOURCE);

function sweep(buildsAtOnce: number): Contender {
  const parameters = ["--param", "T=8..64:8", "--param", "U=1,3,5"];
  const build = ["--build", "c++ -O2 -DT={T} -DU={U} -o tiles tiles.cc", "--artifact", "tiles"];
  return { argv: [...script("kernel_swap"), ...parameters, ...build, "-j", String(buildsAtOnce)], cwd };
}

function prepare(): void {
  removeIfPresent(join(cwd, ".kernel_swap"), { recursive: true });
}

const { one, two, cached } = race(
  { one: { ...sweep(1), prepare }, two: { ...sweep(2), prepare }, cached: sweep(1) },
  ROUNDS,
);
const seconds = (timeMs: number): string => `${(timeMs / 1000).toFixed(1)} s`;
conclude([
  {
    name: "24 compiles with -j 2, of the time with -j 1",
    value: 100 * two.wallMs / one.wallMs,
    unit: "%",
    atMost: 60,
    detail: `${seconds(two.wallMs)} against ${seconds(one.wallMs)}`,
  },
  {
    name: "the same from the cache",
    value: 100 * cached.wallMs / one.wallMs,
    unit: "%",
    detail: seconds(cached.wallMs),
  },
]);
