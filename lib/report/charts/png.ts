import { initWasm, Resvg } from "npm:@resvg/resvg-wasm@2.6.2";
import { rasteriserBytes } from "../assets.ts";
import type { Fonts } from "../fonts.ts";

let started: Promise<void> | undefined;

/** Gives a function that turns SVG into PNG, at twice its size so that it prints well. */
export async function rasteriser({ regular, extra }: Fonts): Promise<(svg: string) => Uint8Array> {
  await (started ??= rasteriserBytes().then((bytes) => initWasm(bytes as BufferSource)));
  const fontBuffers = extra ? [regular.bytes, extra.bytes] : [regular.bytes];
  const font = { fontBuffers, defaultFontFamily: regular.family, sansSerifFamily: regular.family };
  return (svg) => {
    const picture = new Resvg(svg, { font, fitTo: { mode: "zoom", value: 2 } });
    const image = picture.render();
    const png = image.asPng();
    image.free();
    picture.free();
    return png;
  };
}
