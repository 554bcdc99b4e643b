import { join } from "node:path";
import { listScripts } from "../../tools/delivery/project.ts";
import { ROOT, test } from "../support/harness.ts";
import { useEveryScript } from "./exercise.ts";

test("every script runs by URL, with no checkout and no import map", async (folder) => {
  // Only the code is served: there is no deno.json at this address.
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    if (!/^\/(lib|scripts)\//.test(pathname)) return new Response("", { status: 404 });
    return new Response(await Deno.readTextFile(join(ROOT, pathname)), { headers: { "content-type": "text/plain" } });
  });
  const urlOf = (name) => `http://127.0.0.1:${server.addr.port}/scripts/${name}.ts`;
  const permissions = new Map(listScripts().map(({ name, permissions }) => [name, permissions]));
  try {
    // A port may have served other code before, so Deno's cache is not trusted for the first call.
    await new Deno.Command(Deno.execPath(), {
      args: [
        "cache",
        "--no-config",
        `--reload=http://127.0.0.1:${server.addr.port}/`,
        ...[...permissions.keys()].map(urlOf),
      ],
      cwd: folder,
    }).output();
    await useEveryScript(folder, {
      command: (name) => [Deno.execPath(), "run", ...permissions.get(name), urlOf(name)],
      bench: urlOf("fft_bench"),
    });
  } finally {
    await server.shutdown();
  }
}, { needs: ["make", "git"] });
