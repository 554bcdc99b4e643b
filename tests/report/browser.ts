import { type BrowserContextOptions, chromium, type Page } from "npm:playwright-core@1.64.1";
import { findProgram } from "../../lib/system/programs.ts";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Opens a file. `faults` gathers the page's console messages, its errors, and its requests for anything else. */
type Open = (path: string, options?: BrowserContextOptions) => Promise<{ page: Page; faults: string[] }>;

export async function withBrowser<T>(body: (open: Open) => Promise<T>): Promise<T> {
  const browser = await chromium.launch({ executablePath: findProgram("chromium"), args: FLAGS });
  try {
    return await body(async (path, options = {}) => {
      const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
      const faults: string[] = [];
      const url = new URL(`file://${path}`).href;
      page.setDefaultTimeout(60_000);
      page.on("console", (message) => faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(String(error.stack)));
      page.on("request", (request) => request.url() === url || faults.push(`request for ${request.url()}`));
      await page.goto(url);
      return { page, faults };
    });
  } finally {
    await browser.close();
  }
}
