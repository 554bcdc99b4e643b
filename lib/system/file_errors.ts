import { UserError } from "../core/errors.ts";

const BY_ERRNO: Readonly<Record<number, string>> = {
  1: "the operation is not permitted. Check its owner and permissions",
  2: "no such file or folder. Check the path",
  13: "permission denied. Check its owner and permissions, or choose another place",
  17: "a file is in the way. Move it, or choose another path",
  20: "part of the path is a file, not a folder. Check the path",
  21: "it is a folder. Name a file",
  27: "the file is larger than this process may write. Raise `ulimit -f`",
  28: "the disk is full. Free some space",
  30: "the file system is read-only. Choose another place",
  36: "the name is too long. Choose a shorter one",
  122: "the disk quota is used up. Free some space",
};

/** Explains an error of the operating system in the user's terms. Any other error comes back as it is. */
export function fileError(error: unknown, action: string, path: string): unknown {
  if (!(error instanceof Error) || error instanceof UserError) return error;
  const [, words, errno] = /([^:]*?) ?\(os error (\d+)\)/.exec(error.message) ?? [];
  if (words === undefined) return error;
  return new UserError(`Cannot ${action} ${path}: ${BY_ERRNO[Number(errno)] ?? words.trim()}.`);
}

/** Runs a file operation, and turns its failure into a message such as "Cannot read x: no such file…". */
export function attempt<T>(action: string, path: string, operation: () => T): T {
  if (path === "") throw new UserError(`Cannot ${action} "": the name is empty. Check for an unset variable.`);
  try {
    return operation();
  } catch (error) {
    throw fileError(error, action, path);
  }
}
