// Files on the disk as sources. It needs none of the readers, so a benchmark without GPU code never loads them.
import { join } from "node:path";
import { attempt } from "../system/file_errors.ts";
import { listFolder, statOf, withFile } from "../system/files.ts";
import { Damage, type Source } from "./formats/source.ts";

/** Opens the file for each read, so that a kernel can come back for its code while thousands of files are known. */
export function fileSource(path: string, size: number): Source {
  function read(offset: number, length: number): Uint8Array {
    return withFile(Deno.openSync(path), (file) => {
      const bytes = new Uint8Array(length);
      file.seekSync(offset, Deno.SeekMode.Start);
      for (let filled = 0; filled < length;) {
        const count = file.readSync(bytes.subarray(filled));
        if (count === null) throw new Damage("it became shorter while it was read");
        filled += count;
      }
      return bytes;
    });
  }
  return { size, read: (offset, length) => attempt("read", path, () => read(offset, length)) };
}

/** Links to folders are not followed, since they may lead in a circle. */
export function filesUnder(folder: string): { path: string; source: Source }[] {
  return listFolder(folder).filter((name) => name !== ".git").flatMap((name) => {
    const path = join(folder, name);
    const info = statOf(path);
    if (info?.isFile) return { path, source: fileSource(path, info.size) };
    return info?.isDirectory && !Deno.lstatSync(path).isSymlink ? filesUnder(path) : [];
  });
}
