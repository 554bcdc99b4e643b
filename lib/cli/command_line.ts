import { scriptArguments } from "../system/invocation.ts";

/** The script's arguments, with stdin and stdout spelled `-`: Deno asks for every permission to open them by name. */
export function commandLine(): string[] {
  return scriptArguments().map((word) => word.replace(/^(--[\w-]+=)?\/dev\/std(?:in|out)$/, "$1-"));
}
