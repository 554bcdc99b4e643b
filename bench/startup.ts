// How long `--help` takes, against an empty Deno script.
import { listScripts } from "../tools/delivery/project.ts";
import { conclude, race, scratchFolder, script } from "./support.ts";

const empty = `${scratchFolder()}/empty.ts`;
Deno.writeTextFileSync(empty, "");
conclude(
  listScripts().map(({ name }) => {
    const { help, bare } = race({
      help: { argv: [...script(name), "--help"] },
      bare: { argv: [Deno.execPath(), "run", empty] },
    }, 21);
    const detail = `${help.wallMs.toFixed(0)} ms / ${bare.wallMs.toFixed(0)} ms`;
    return { name: `${name} --help / an empty script`, value: help.wallMs / bare.wallMs, unit: "x", atMost: 5, detail };
  }),
);
