// AMDGPU assembly, as `clang -S` and Triton write it.
import { inputError } from "../../core/errors.ts";
import { demangle } from "../../core/kernel_names/demangle.ts";
import { splitLines } from "../../core/text.ts";
import { parseYaml } from "../../core/yaml.ts";
import { countInstructions, type Kernel } from "../facts.ts";
import { readAmdMetadata } from "./amd_metadata.ts";
import { type Body, codeHasher } from "./code_hash.ts";

const REFERENCE = /([\w.$]+)@/g;

interface Listing {
  target?: string;
  /** The instructions and labels of each function, without comments. */
  functions: Map<string, string[]>;
  /** `.amdhsa_next_free_vgpr` of each kernel, where it is a number. */
  allocated: Map<string, number>;
  metadata: string[];
}

export function isAmdAssembly(text: string): boolean {
  return /^\s*\.(amdgcn_target|amdhsa_kernel)\s/m.test(text);
}

function scan(text: string, file: string): Listing {
  const listing: Listing = { functions: new Map(), allocated: new Map(), metadata: [] };
  const lines = splitLines(text);
  const declared = new Set<string>();
  let body: string[] | undefined;
  let kernel = "";
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i]!.replace(/;.*|\/\/.*/, "").trim();
    const [word = "", value = ""] = line.replaceAll('"', "").split(/[\s,]+/, 2);
    if (word === ".amdgcn_target") listing.target = value;
    else if (word === ".type" && line.endsWith("function")) declared.add(value);
    else if (word.endsWith(":") && declared.has(word.slice(0, -1))) listing.functions.set(word.slice(0, -1), body = []);
    else if (word === ".size" || word.startsWith(".Lfunc_end")) body = undefined;
    else if (word === ".amdhsa_kernel") kernel = value;
    else if (word === ".amdhsa_next_free_vgpr" && /^\d+$/.test(value)) listing.allocated.set(kernel, Number(value));
    else if (word === ".amdgpu_metadata") {
      const start = i + 1;
      while (i < lines.length && !lines[i]!.includes(".end_amdgpu_metadata")) i++;
      if (i === lines.length) break;
      listing.metadata.push(lines.slice(start, i).join("\n"));
    } else if (/^([A-Za-z]|\.LBB|\.long|\.byte)/.test(word)) body?.push(line);
  }
  if (listing.metadata.length > 0) return listing;
  throw inputError({ file }, "the assembly has no whole .amdgpu_metadata", "It may be cut short: compile it again");
}

/** Labels are numbered through the whole file, and a callee counts by its code, not by its name. */
function bodyOf({ functions }: Listing, name: string): Body<string> {
  const callees: string[] = [];
  const text = (functions.get(name) ?? []).join("\n")
    .replace(/\.LBB\d+|\.Lpost_getpc\d+/g, ".L")
    .replace(REFERENCE, (_, other: string) => {
      if (!functions.has(other)) return `${demangle(other)}@`;
      callees.push(other);
      return "@";
    });
  return { parts: [text.replace(/[ \t]+/g, " ")], callees };
}

export function readAmdAssembly(text: string, file: string): Kernel[] {
  const listing = scan(text, file);
  const hashOf = codeHasher("asm", (name: string) => bodyOf(listing, name));
  return listing.metadata.flatMap((yaml) => readAmdMetadata(parseYaml(yaml, file), listing.target)).map((facts) => {
    const body = listing.functions.get(facts.name);
    return {
      ...facts,
      allocatedRegisters: listing.allocated.get(facts.name),
      code: body && hashOf(facts.name),
      instructions: body && countInstructions(body.flatMap((line) => /^[a-z]\w*(?=\s|$)/.exec(line) ?? [])),
    };
  });
}
