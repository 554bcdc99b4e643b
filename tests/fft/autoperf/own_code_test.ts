import assert from "node:assert/strict";
import { join } from "node:path";
import { read, run, scriptArgv, test, writeFiles } from "../../support/harness.ts";
import { FORBIDDING, namespaceTest } from "../../support/namespaces.ts";
import { commit, SUITES } from "./repository.ts";

// The stand-in bench fails, since only what was built matters here.
const cmakeLists = (top) =>
  `cmake_minimum_required(VERSION 3.16)
project(stand_in NONE)
file(STRINGS ${top}/n WRITTEN)
file(STRINGS \${OPTION} GIVEN)
file(WRITE \${CMAKE_BINARY_DIR}/bench "#!/bin/sh\\nexit 1 # \${WRITTEN} \${GIVEN}")
install(PROGRAMS \${CMAKE_BINARY_DIR}/bench DESTINATION bin)
`;

namespaceTest(test, "a build that names the checkout reads its own commit, or is refused", async (folder) => {
  const top = join(folder, "project");
  const old = await commit(top, { "CMakeLists.txt": cmakeLists(top), n: "10" });
  await commit(top, { n: "30" });
  writeFiles(folder, SUITES);
  const argv = [
    ...scriptArgv("rocfft_perf"),
    ...["autoperf", "--repository", ".", "--reference_commit", "HEAD~1", "--commit", "HEAD", "--rounds", 1],
    ...["--suite", `${folder}/suites.yaml:other`, "--static", "--bench", "bench", "--cmake_option", `OPTION=${top}/n`],
  ];
  const refused = await run([...FORBIDDING, ...argv], { cwd: top });
  assert.match(refused.stderr, /CMakeLists\.txt names \S+project\/n, and this machine forbids/);
  assert.equal(refused.code, 2);

  await run(argv, { cwd: top });
  assert.match(read(top, `build-${old.slice(0, 6)}`, "bin/bench"), /# 10 10$/);
}, ["git", "cmake"]);
