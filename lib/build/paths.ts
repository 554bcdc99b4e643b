/** Whether a relative path is `folder` or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}

/** Whether a normalised path stays inside the folder that it starts from. */
export function staysInside(path: string): boolean {
  return !path.startsWith("/") && !isWithin(path, "..");
}
