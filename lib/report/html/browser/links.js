// The links within a page, and the control that copies one. The comparison and the trend share them.
import { addressOf, viewOfCase, visit } from "./address.js";
import { rowOf } from "./data.js";
import { make } from "./dom.js";

/**
 * @typedef {import("./address.js").View} View
 * @typedef {import("./data.js").Row} Row
 */

/** @param {Row} row */
export function copyControl(row) {
  const button = make("button", { class: "copy" }, "Copy link");
  const outcome = make("small", { role: "status" });
  button.onclick = async () => {
    const address = addressOf(viewOfCase(row));
    try {
      await navigator.clipboard.writeText(address);
      outcome.replaceChildren("Copied.");
    } catch {
      // A page that is served without HTTPS has no clipboard.
      const code = make("code", {}, address);
      outcome.replaceChildren("Copy this: ", code);
      getSelection()?.selectAllChildren(code);
    }
  };
  return [button, outcome];
}

/**
 * Gives the links their addresses, and shows the address now and whenever it changes.
 * @param {(how: { scrolls: boolean }) => void} show after Back it must not scroll: the browser does
 * @param {() => View} filters what a link to a part of the page leaves as it is
 */
export function followAddress(show, filters) {
  for (const link of document.querySelectorAll("a")) {
    const { case: id } = link.dataset;
    const part = link.hash.slice(1);
    const viewOfLink = () => id === undefined ? { ...filters(), at: part } : viewOfCase(rowOf(Number(id)));
    if (id !== undefined) link.href = addressOf(viewOfLink());
    link.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      visit(viewOfLink());
    };
  }

  /** Shows an address that the reader has not been at: on opening the page, or typed in. */
  function arrive() {
    history.replaceState("seen", "");
    show({ scrolls: true });
  }

  addEventListener("visit", arrive);
  addEventListener("popstate", ({ state }) => state === null ? arrive() : show({ scrolls: false }));
  arrive();
}
