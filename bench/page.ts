import { withBrowser } from "../tests/report/browser.ts";

export interface PageCost {
  openMs: number;
  /** The slowest of a few filters. */
  filterMs: number;
}

/** Times a report's page in a browser of its own. */
export function measurePage(path: string): Promise<PageCost> {
  return withBrowser(async (open) => {
    const { page, faults } = await open(path);
    await page.waitForSelector("#cases tr[data-id]");
    const openMs = await page.evaluate<number>(
      "performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd",
    );
    const filterMs = await page.evaluate<number>(`Math.max(...["d", "double", "double 3d", ""].map((text) => {
    const started = performance.now(), filter = document.getElementById("filter");
    filter.value = text;
    filter.dispatchEvent(new Event("input"));
    document.body.getBoundingClientRect();
    return performance.now() - started;
  }))`);
    if (faults.length > 0) throw new Error(faults.join("\n"));
    return { openMs, filterMs };
  });
}
