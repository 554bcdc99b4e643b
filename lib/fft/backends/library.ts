import { messageOf, UserError } from "../../core/errors.ts";

/** Why the loader refuses a shared library, if it does. A library that loads stays loaded. */
function loadFailure(path: string): string | undefined {
  try {
    Deno.dlopen(path, {});
    return undefined;
  } catch (error) {
    const message = messageOf(error);
    if (message.includes("--allow-ffi")) throw error;
    return message.replace(/^(Could not open library: )+/, "").replace(`${path}: `, "");
  }
}

/** Whether no file has this path, as opposed to one that is damaged or lacks a library that it needs. */
export function isAbsent(path: string): boolean {
  return /^cannot open shared object file: No such file|no such file\)/.test(loadFailure(path) ?? "");
}

export function canLoad(path: string): boolean {
  return loadFailure(path) === undefined;
}

/** The first of some paths or names that loads. `what` and `nextStep` are for the error. */
export function findLibrary(candidates: readonly string[], what: string, nextStep: string): string {
  const found = candidates.find(canLoad);
  if (found !== undefined) return found;
  // A file that is there but does not load says more than the names that are absent.
  const telling = candidates.find((path) => !isAbsent(path)) ?? candidates[0]!;
  throw new UserError(`Cannot load ${what}: ${telling}: ${loadFailure(telling)}. ${nextStep}.`);
}

/** Whether a library, or one that it links to, has a function. */
export function hasSymbol(path: string, name: string): boolean {
  const { symbols } = Deno.dlopen(path, { probe: { name, parameters: [], result: "void", optional: true } });
  return Boolean(symbols.probe);
}

/** Binds functions whose names in the library are `prefix` and then their key. */
export function bind<const S extends Record<string, Deno.ForeignFunction>>(
  path: string,
  prefix: string,
  signatures: S,
): Deno.DynamicLibrary<S>["symbols"] {
  const absent = Object.keys(signatures).find((key) => !hasSymbol(path, prefix + key));
  if (absent) throw new UserError(`${path} has no function ${prefix}${absent}. Give a full build of the library.`);
  const named = Object.entries(signatures).map(([key, signature]) => [key, { ...signature, name: prefix + key }]);
  return Deno.dlopen(path, Object.fromEntries(named) as S).symbols;
}

/** As {@link bind}, but gives `undefined` if the library or one of the functions is absent. */
export function tryBind<const S extends Record<string, Deno.ForeignFunction>>(
  path: string,
  prefix: string,
  signatures: S,
): Deno.DynamicLibrary<S>["symbols"] | undefined {
  const isWhole = canLoad(path) && Object.keys(signatures).every((key) => hasSymbol(path, prefix + key));
  return isWhole ? bind(path, prefix, signatures) : undefined;
}

/** Gives what a C function writes through its pointer argument. */
export function outValue(call: (cell: BigUint64Array<ArrayBuffer>) => void): bigint {
  const cell = new BigUint64Array(1);
  call(cell);
  return cell[0] ?? 0n;
}

export function addressOf(buffer: ArrayBuffer): bigint {
  return BigInt(Deno.UnsafePointer.value(Deno.UnsafePointer.of(buffer)));
}

export function longs(values: readonly number[]): BigInt64Array<ArrayBuffer> {
  return BigInt64Array.from(values, BigInt);
}
