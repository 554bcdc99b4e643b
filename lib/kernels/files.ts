// Reads the kernels of a file or a folder.
import { decodeText } from "../core/encoding.ts";
import { inputError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { inputName, readBytes, statOf } from "../system/files.ts";
import { readText } from "../system/text_files.ts";
import { fileSource, filesUnder } from "./disk.ts";
import { type Contents, factsOf, joinContents, type Kernel } from "./facts.ts";
import { isAmdAssembly, readAmdAssembly } from "./formats/amd_assembly.ts";
import { isBinary, readBinary, reportingDamage } from "./formats/binary.ts";
import { isPtxasLog, readPtxasLog } from "./formats/ptxas_log.ts";
import { bytesOf, type Source, sourceOf } from "./formats/source.ts";
import { withTritonEntry } from "./formats/triton.ts";

const TRITON_CODE = /\.(cubin|hsaco)$/;
const TEXT_IN_FOLDERS = /\.(s|amdgcn|log|txt|ptx)$/;

function readCode(path: string, source: Source): Contents {
  const contents = readBinary(source, inputName(path));
  const json = path.replace(TRITON_CODE, ".json");
  if (json === path || !statOf(json)) return contents;
  const ttir = path.replace(TRITON_CODE, ".ttir");
  const entry = { file: json, json: readText(json), ttir: statOf(ttir) && readText(ttir) };
  return { ...contents, kernels: contents.kernels.map((kernel) => withTritonEntry(kernel, entry)) };
}

function readListing(file: string, source: Source): Contents | undefined {
  if (source.size > LIMITS.fileBytes) return undefined;
  const text = decodeText(bytesOf(source));
  if (isPtxasLog(text)) return { kernels: readPtxasLog(text, file), uncompiled: 0 };
  if (isAmdAssembly(text)) return { kernels: reportingDamage(file, () => readAmdAssembly(text, file)), uncompiled: 0 };
  return /^\.target sm_/m.test(text) ? { kernels: [], uncompiled: 1 } : undefined;
}

/** Logs and assembly are read only where there is no binary, which would hold the same kernels and say more. */
function readFolder(folder: string): Contents {
  const files = filesUnder(folder);
  const binaries = files.filter(({ source }) => isBinary(source));
  const contents = joinContents(binaries.map(({ path, source }) => readCode(path, source)));
  if (contents.kernels.length > 0) return contents;
  const texts = files.filter(({ path }) => TEXT_IN_FOLDERS.test(path));
  return joinContents([contents, ...texts.flatMap(({ path, source }) => readListing(path, source) ?? [])]);
}

function readPath(path: string): Contents {
  const info = path === "-" ? undefined : statOf(path);
  if (info?.isDirectory) return readFolder(path);
  const source = info?.isFile ? fileSource(path, info.size) : sourceOf(readBytes(path));
  const contents = isBinary(source) ? readCode(path, source) : readListing(inputName(path), source);
  if (contents) return contents;
  throw inputError(
    { file: inputName(path) },
    source.size === 0 ? "the file is empty" : "it is no GPU code that wavekit knows",
    "Give a program, a library, a cubin, a `ptxas -v` log, AMDGPU assembly or a code object, or Triton's cache",
  );
}

/** A template's kernel stands in every object that uses it, and a relocatable one stands again where it is linked. */
function withoutCopies(kernels: readonly Kernel[]): Kernel[] {
  const idOf = ({ name, target }: Kernel): string => `${target} ${name}`;
  const linked = new Set(kernels.filter(({ isUnlinked }) => !isUnlinked).map(idOf));
  const final = kernels.filter((kernel) => !kernel.isUnlinked || !linked.has(idOf(kernel)));
  return [...new Map(final.map((kernel) => [JSON.stringify(factsOf(kernel)), kernel])).values()];
}

/** The kernels of files and folders together, each once. A path may be `-`, for stdin. */
export function readKernels(paths: readonly string[]): Contents {
  const { kernels, uncompiled } = joinContents(paths.map(readPath));
  return { kernels: withoutCopies(kernels), uncompiled };
}
