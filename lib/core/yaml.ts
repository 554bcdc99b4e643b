import { CORE_SCHEMA, FAILSAFE_SCHEMA, load, mergeTag, YAMLException } from "npm:js-yaml@5.6.1";
import { inputError, messageOf } from "./errors.ts";
import { LIMITS } from "./limits.ts";
import { printable } from "./text.ts";

/**
 * Parses a user's YAML file (version 1.2, with `<<` merges). An error names the line. With `asText`, a value such as
 * `1.50` stays as it was written.
 */
export function parseYaml(text: string, file: string, { asText = false } = {}): unknown {
  const schema = asText ? FAILSAFE_SCHEMA : CORE_SCHEMA;
  try {
    return load(text, { schema: schema.withTags(mergeTag), maxDepth: LIMITS.nesting });
  } catch (error) {
    const known = error instanceof YAMLException ? error : undefined;
    const place = { file, line: known?.mark ? known.mark.line + 1 : undefined };
    throw inputError(place, `not valid YAML (${printable(known?.reason ?? messageOf(error))})`, "Mend the file");
  }
}
