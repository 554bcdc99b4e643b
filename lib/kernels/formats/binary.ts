// Finds the kernels in any binary file, by its content.
import { inputError } from "../../core/errors.ts";
import { type Contents, joinContents } from "../facts.ts";
import { readAmdObject } from "./amd_object.ts";
import { ARCHIVE_MAGIC, BUNDLE_MAGIC, FATBIN_MAGIC, membersOf, modulesOf, PACKED_BUNDLE_MAGIC } from "./containers.ts";
import { readCubin } from "./cubin.ts";
import { CUDA_MACHINE, ELF_MAGIC, isForGpu, moduleSections, readElf, sectionSource } from "./elf.ts";
import { bytesOf, Damage, hasMagic, type Source, sourceOf } from "./source.ts";

const MODULE_MAGICS = [FATBIN_MAGIC, BUNDLE_MAGIC, PACKED_BUNDLE_MAGIC];
const NOTHING: Contents = { kernels: [], uncompiled: 0 };
const UNCOMPILED: Contents = { kernels: [], uncompiled: 1 };

export function isBinary(source: Source): boolean {
  return [ELF_MAGIC, ARCHIVE_MAGIC, ...MODULE_MAGICS].some((magic) => hasMagic(source, magic));
}

/** A cubin or a code object. In a bundle, anything else is bitcode. */
function readImage(image: () => Uint8Array): Contents {
  const source = sourceOf(image());
  const elf = readElf(source);
  if (!elf || !isForGpu(elf)) return UNCOMPILED;
  const kernels = elf.machine === CUDA_MACHINE ? readCubin(elf) : readAmdObject(elf);
  for (const kernel of kernels) kernel.image = image;
  return { kernels, uncompiled: 0 };
}

function readModules(source: Source): Contents {
  const parts = Array.from(modulesOf(source), ({ images, hasIntermediate }) => {
    return images.length === 0 && hasIntermediate ? UNCOMPILED : joinContents(images.map(readImage));
  });
  return joinContents(parts);
}

function readObject(source: Source): Contents {
  const elf = readElf(source);
  if (!elf) return NOTHING;
  if (isForGpu(elf)) return readImage(() => bytesOf(source));
  const parts = moduleSections(elf).map((section) => readModules(sectionSource(elf, section)));
  // clang's relocatable GPU code is bitcode, in sections of these names.
  const hasBitcode = elf.sections.some(({ name }) => name.startsWith(BUNDLE_MAGIC) || name === ".llvm.offloading");
  return joinContents(elf.isRelocatable && hasBitcode ? [...parts, UNCOMPILED] : parts);
}

/** Runs a reader, and turns what it finds wrong with the file into a message. */
export function reportingDamage<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const cause = error instanceof Damage ? error.message : "a table in it leads past its end";
    throw inputError({ file }, `the file is cut short or damaged: ${cause}`, "Build or copy it again");
  }
}

export function readBinary(source: Source, file: string): Contents {
  return reportingDamage(file, () => {
    if (hasMagic(source, ARCHIVE_MAGIC)) return joinContents(membersOf(source).map(readObject));
    return MODULE_MAGICS.some((magic) => hasMagic(source, magic)) ? readModules(source) : readObject(source);
  });
}
