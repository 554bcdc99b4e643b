// Stands in for lib/report/assets.ts in bundles, which have no package cache to read from.

export async function chartLibraryText(): Promise<string> {
  return (await import("npm:echarts@6.1.0/dist/echarts.common.min.js", { with: { type: "text" } })).default;
}

export async function fontBytes(weight: "regular" | "bold"): Promise<Uint8Array> {
  const font = weight === "bold"
    ? import("npm:dejavu-fonts-ttf@2.37.3/ttf/DejaVuSansCondensed-Bold.ttf", { with: { type: "bytes" } })
    : import("npm:dejavu-fonts-ttf@2.37.3/ttf/DejaVuSansCondensed.ttf", { with: { type: "bytes" } });
  return (await font).default;
}

export async function rasteriserBytes(): Promise<Uint8Array> {
  return (await import("npm:@resvg/resvg-wasm@2.6.2/index_bg.wasm", { with: { type: "bytes" } })).default;
}
