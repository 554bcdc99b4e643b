import { pin } from "../support/golden.ts";
import { test } from "../support/harness.ts";
import { makeHistory } from "./history.ts";

test("bisect: a commit is found", async (cwd) => {
  await makeHistory(cwd);
  await pin("bisect", "found", ["HEAD~5", "HEAD", "--bench", "./bench"], { cwd, formats: ["json"] });
}, { needs: ["git"] });

test("bisect: the ends do not differ", async (cwd) => {
  await makeHistory(cwd);
  await pin("bisect", "unchanged", ["HEAD~2", "HEAD", "--bench", "./bench"], { cwd, formats: ["json"] });
}, { needs: ["git"] });
