/**
 * The program that runs a TypeScript suite. It is text, because a script run by URL or compiled has no files beside it.
 * It reads the request that its argument names, and writes one answer a line, then "end".
 */
export const MODULE_LOADER: string = String.raw`
const { url, name, most, output } = JSON.parse(Deno.readTextFileSync(Deno.args[0]));
const lines = [];
const plain = (_key, value) => typeof value === "number" && !Number.isFinite(value) ? String(value) : value;
const say = (answer) => lines.push(JSON.stringify(answer, plain));
const isList = (value) => typeof value === "object" && (value?.[Symbol.iterator] ?? value?.[Symbol.asyncIterator]);
try {
  const module = await import(url);
  const names = Object.keys(module).filter((key) => typeof module[key] === "function" || isList(module[key]));
  if (names.includes(name)) {
    const problems = typeof module[name] === "function" ? await module[name]() : module[name];
    if (!isList(problems)) throw new TypeError(name + " must give an array of problems, or yield them");
    for await (const problem of problems) if (say({ problem }) >= most) break;
  } else say({ names });
} catch (error) {
  const place = String(error?.stack).split(url + ":")[1];
  say({ error: String(error).split("\n")[0].replaceAll(url, "the file"), line: parseInt(place) || null });
}
Deno.writeTextFileSync(output, [...lines, "end"].join("\n"));
Deno.exit(0);
`;
