import { UserError } from "../../core/errors.ts";
import type { Transform } from "../problem.ts";
import type { Backend } from "./backend.ts";
import { findLibrary, hasSymbol, isAbsent } from "./library.ts";
import type { BackendName, PlanName } from "./names.ts";

type LibraryKind = Exclude<BackendName, `builtin${string}`>;

/**
 * In the order of recognition. A look-up also finds the functions of what a library links to, so the wrappers come
 * before cuFFT: hipFFT built for CUDA, and cuFFT's own FFTW interface.
 */
const LIBRARIES: Readonly<Record<LibraryKind, { symbols: readonly string[]; names: readonly string[] }>> = {
  hipfft: { symbols: ["hipfftCreate"], names: ["libhipfft.so", "libhipfft.so.0", "/opt/rocm/lib/libhipfft.so"] },
  fftw: { symbols: ["fftw_execute", "fftwf_execute"], names: ["libfftw3.so.3", "libfftw3f.so.3", "libfftw3.dylib"] },
  cufft: {
    symbols: ["cufftCreate"],
    names: ["libcufft.so", "libcufft.so.12", "libcufft.so.11", "libcufft.so.10", "/usr/local/cuda/lib64/libcufft.so"],
  },
};

/** What to time: a built-in FFT, or a library that loads. */
export type BackendSource =
  | { kind: Exclude<BackendName, LibraryKind>; path?: undefined }
  | { kind: LibraryKind; path: string };

function recognise(given: string, wanted: BackendName | undefined): BackendSource {
  // Given a bare name, the loader would pass over the user's file for the system's library of that name.
  const path = given.includes("/") || isAbsent(`./${given}`) ? given : `./${given}`;
  findLibrary([path], "a library", "Check the path after --lib");
  const kinds = (Object.keys(LIBRARIES) as LibraryKind[]).filter((kind) => kind === (wanted ?? kind));
  const kind = kinds.find((kind) => LIBRARIES[kind].symbols.some((symbol) => hasSymbol(path, symbol)));
  if (kind) return { kind, path };
  const nextStep = hasSymbol(path, "rocfft_setup")
    ? "For rocFFT, give the libhipfft.so of that build, or use dyna-rocfft-bench"
    : "Check --lib and --backend";
  throw new UserError(`${path} has no functions of ${wanted ?? "FFTW, cuFFT or hipFFT"}. ${nextStep}.`);
}

/** Loads the given libraries, or else the back end's usual one. */
export function findSources(backend: BackendName | undefined, libraries: readonly string[]): BackendSource[] {
  if (libraries.length > 0) return libraries.map((path) => recognise(path, backend));
  const kind = backend ?? "builtin";
  if (kind === "builtin" || kind === "builtin-radix2") return [{ kind }];
  return [{ kind, path: findLibrary(LIBRARIES[kind].names, kind, "Install it, or give its path with --lib") }];
}

/** Whether a library offers FFTW's interface but works on a GPU, so that its times hold the copies. */
export function copiesToGpu({ kind, path }: BackendSource): boolean {
  return kind === "fftw" && ["cufftCreate", "rocfft_setup"].some((symbol) => hasSymbol(path, symbol));
}

export function isOnGpu({ kind }: BackendSource): boolean {
  return kind === "cufft" || kind === "hipfft";
}

export interface OpenOptions {
  device: number;
  /** One of the source's `PLANS`. */
  plan?: PlanName;
}

async function openBackend(
  source: BackendSource,
  transform: Transform,
  { device, plan }: OpenOptions,
): Promise<Backend> {
  if (source.path === undefined) return (await import("./builtin.ts")).builtinBackend(source.kind);
  if (source.kind === "fftw") {
    const planning = plan === "measure" || plan === "patient" ? plan : "estimate";
    return (await import("./fftw.ts")).fftwBackend(source.path, transform, planning);
  }
  const planning = plan === "looped" ? plan : "batched";
  return (await import("./gpu_fft.ts")).gpuBackend(source.kind, source.path, { device, planning });
}

/** Gives the call that finds each source's back end for a transform. A back end is opened once, when first needed. */
export function backendOpener(
  sources: readonly BackendSource[],
  options: OpenOptions,
): (transform: Transform) => Promise<Backend[]> {
  const opened = new Map<string, Backend>();
  return async (transform) => {
    const backends: Backend[] = [];
    for (const [index, source] of sources.entries()) {
      // FFTW has a library for each precision.
      const key = source.kind === "fftw" ? `${index} ${transform.precision}` : `${index}`;
      const backend = opened.get(key) ?? await openBackend(source, transform, options);
      opened.set(key, backend);
      backends.push(backend);
    }
    return backends;
  };
}
