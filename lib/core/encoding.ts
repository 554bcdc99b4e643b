import { getBOMEncoding, legacyHookDecode } from "npm:@exodus/bytes@1.16.0/encoding-lite.js";

/** How many of a file's first bytes {@link encodingOf} needs. */
export const BOM_BYTES = 3;

/** Decodes UTF-8, or what a BOM names, and drops the BOM. Bytes that are not valid become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  // Despite its name, this is the Encoding Standard's "decode".
  return legacyHookDecode(bytes, "utf-8");
}

/** The encoding that {@link decodeText} would use, for a file that is not decoded whole. */
export function encodingOf(head: Uint8Array): string {
  return getBOMEncoding(head) ?? "utf-8";
}
