// Made-up secrets, and a search for them.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { read } from "./harness.ts";

export const TOKEN = "hf_MADEUP0TOKEN123456";
/** Neither it nor its variable looks like a credential. */
export const PHRASE = "madeup-open-sesame";
export const SECRETS = `HF_TOKEN=${TOKEN} DOOR=${PHRASE}`;

const SIGN = /madeup/i;

export function filesWithSecrets(folder) {
  const files = readdirSync(folder, { recursive: true }).filter((path) => Deno.lstatSync(join(folder, path)).isFile);
  return files.filter((path) => SIGN.test(read(folder, path)));
}

/** `except` has the files that the test itself wrote a secret in. */
export function assertNoSecret(folder, { stdout, stderr }, except = []) {
  assert.doesNotMatch(stdout + stderr, SIGN);
  assert.deepEqual(filesWithSecrets(folder).sort(), except);
}
