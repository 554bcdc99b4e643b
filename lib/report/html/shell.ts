// What every page has around its own content.
import { PALETTE } from "../charts/style.ts";
import { textElement } from "./blocks.ts";
import sharedStyle from "./style.css" with { type: "text" };

// Whatever a label holds, the page can reach nothing outside itself.
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

function paletteCss(): string {
  const variables = (ground: number): string =>
    `:root{${Object.entries(PALETTE).map(([name, pair]) => `--${name}:${pair[ground]}`).join(";")}}`;
  return `${variables(0)}\n@media screen and (prefers-color-scheme:dark){${variables(1)}}\n`;
}

/** The parts of a page. All but the title are markup or CSS already. */
export interface PageParts {
  title: string;
  /** Follows the style that all pages share. */
  style?: string;
  body: string;
  scripts: string;
}

export function wholePage({ title, style = "", body, scripts }: PageParts): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
${textElement("title", title)}
<style>${paletteCss()}${sharedStyle}${style}</style>
</head>
<body>
<main>${body}</main>
${scripts}
</body>
</html>
`;
}
