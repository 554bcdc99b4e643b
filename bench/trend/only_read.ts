// Reads each set that the arguments name, as `trend` does, and does nothing with it.
import { findSource } from "../../lib/experiment/result_files.ts";
import { readSource } from "../../lib/experiment/result_sources.ts";
import { SUBJECTS } from "../../lib/subjects/readers.ts";

for (const path of Deno.args) await readSource(findSource(path, SUBJECTS), { subjects: SUBJECTS });
