import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Notifier } from "../core/notifier.ts";
import { attempt } from "../system/file_errors.ts";
import { removeIfPresent } from "../system/files.ts";
import type { Launch, Protocol } from "./protocol.ts";

type WarmParents = import("./warm/parents.ts").WarmParents;

/** What the processes of one run share on one machine: the protocol's own files, and warm parents. */
export class RunTools {
  readonly folder: string = join(tmpdir(), `wavekit-${crypto.randomUUID()}`);
  readonly #protocol: Pick<Protocol<never>, "setUp">;
  readonly #notifier: Notifier;
  #ready: Promise<void> | undefined;
  #parents: Promise<WarmParents> | undefined;

  constructor(protocol: Pick<Protocol<never>, "setUp">, notifier: Notifier) {
    this.#protocol = protocol;
    this.#notifier = notifier;
  }

  async #setUp(): Promise<void> {
    attempt("write", this.folder, () => Deno.mkdirSync(this.folder, { mode: 0o700 }));
    await this.#protocol.setUp?.(this.folder);
  }

  /** Makes ready what a launch needs, and gives the command that starts it. */
  async commandFor(launch: Launch, signal: AbortSignal): Promise<readonly string[]> {
    if (this.#protocol.setUp || launch.preload) await (this.#ready ??= this.#setUp());
    if (!launch.preload) return launch.argv;
    this.#parents ??= import("./warm/parents.ts").then((warm) => new warm.WarmParents(this.folder, this.#notifier));
    return await (await this.#parents).commandFor(launch, signal);
  }

  async close(): Promise<void> {
    await (await this.#parents)?.close();
    if (this.#ready) removeIfPresent(this.folder, { recursive: true });
  }
}
