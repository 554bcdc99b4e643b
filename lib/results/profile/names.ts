/** The way of timing of a profile that was recorded while the program ran as usual. */
export const TRACED = "traced";

/** One name for each kind of copy, such as `Memcpy HtoD`, from any profiler's words for it. */
export function transferName(text: string): string {
  if (/memset/i.test(text)) return "Memset";
  const [, from = "", to = ""] = /(?<![a-z])([HDAP])(?:ost|evice|rray|eer)?[-_ ]?to[-_ ]?([HDAP])/i.exec(text) ?? [];
  return from ? `Memcpy ${from.toUpperCase()}to${to.toUpperCase()}` : "Memcpy";
}
