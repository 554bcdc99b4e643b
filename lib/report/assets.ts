// The files that reports take from npm packages. Each is loaded when it is asked for.

async function readResolved(specifier: string): Promise<Uint8Array> {
  return await Deno.readFile(new URL(import.meta.resolve(specifier)));
}

/** The chart library, as a script for a page. */
export async function chartLibraryText(): Promise<string> {
  return (await import("npm:echarts@6.1.0/dist/echarts.common.min.js", { with: { type: "text" } })).default;
}

/** The TrueType font of PDFs and pictures. */
export async function fontBytes(weight: "regular" | "bold"): Promise<Uint8Array> {
  // A path into a package resolves only once the package is in the module graph.
  await import("npm:dejavu-fonts-ttf@2.37.3/package.json", { with: { type: "json" } });
  return readResolved(`npm:dejavu-fonts-ttf@2.37.3/ttf/DejaVuSansCondensed${weight === "bold" ? "-Bold" : ""}.ttf`);
}

/** The WebAssembly that turns SVG into PNG. Its package is in the module graph through charts/png.ts. */
export function rasteriserBytes(): Promise<Uint8Array> {
  return readResolved("npm:@resvg/resvg-wasm@2.6.2/index_bg.wasm");
}
