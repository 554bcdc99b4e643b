import { printable } from "../core/text.ts";

/** Users' text on one line, without the characters that XML forbids. */
export function legible(text: string): string {
  return printable(text).replace(/\p{Cs}|[\ufffe\uffff]/gu, "\ufffd");
}

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** Makes text safe in HTML and XML, as content or within double quotes. */
export function escapeMarkup(text: string): string {
  return legible(text).replace(/[&<>"]/g, (char) => ENTITIES[char] ?? char);
}

/** An element around `content`, which is markup already. */
export function element(
  name: string,
  attributes: Readonly<Record<string, string | number | undefined>>,
  content = "",
): string {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined);
  const written = pairs.map(([key, value]) => ` ${key}="${escapeMarkup(String(value))}"`).join("");
  return `<${name}${written}>${content}</${name}>`;
}
