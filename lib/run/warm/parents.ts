// Forks Python scripts from parents that have done their imports. Load this file with `await import`: it carries texts.
import { join } from "node:path";
import type { Notifier } from "../../core/notifier.ts";
import { lastWords } from "../../core/process_result.ts";
import { writeAtomic } from "../../system/files.ts";
import { runProcess } from "../../system/process.ts";
import type { Launch } from "../protocol.ts";
import client from "./client.py" with { type: "text" };
import parent from "./parent.py" with { type: "text" };

/** A parent that is still importing after this long is given up. */
const LONGEST_START_MS = 300_000;

/** One parent for each interpreter, folder, environment and list of modules, and so one for each GPU. */
export class WarmParents {
  readonly #folder: string;
  readonly #notifier: Notifier;
  /** Each parent's socket, or `undefined` where forking is unsafe. */
  readonly #sockets = new Map<string, Promise<string | undefined>>();
  readonly #running = new Map<AbortController, Promise<unknown>>();

  /** `folder` is private, and lasts until {@link close}. */
  constructor(folder: string, notifier: Notifier) {
    this.#folder = folder;
    this.#notifier = notifier;
    writeAtomic(join(folder, "warm_parent.py"), parent, { durable: false });
    writeAtomic(join(folder, "warm_client.py"), client, { durable: false });
  }

  #start(launch: Launch, key: string, signal: AbortSignal): Promise<string | undefined> {
    const { argv: [python = ""], cwd, env, launcher, preload = [] } = launch;
    const socket = join(this.#folder, `parent${this.#running.size}`);
    const stop = new AbortController();
    const giveUp = (): void => stop.abort();
    const limit = setTimeout(giveUp, LONGEST_START_MS);
    signal.addEventListener("abort", giveUp);
    return new Promise<string | undefined>((resolve) => {
      let printed = "";
      function onOutput(chunk: Uint8Array, stream: string): void {
        if (stream === "stdout") printed += new TextDecoder().decode(chunk);
        if (printed.endsWith("\nready\n")) resolve(socket);
      }
      const argv = [python, join(this.#folder, "warm_parent.py"), socket, ...preload];
      const ended = runProcess(argv, { cwd, env, launcher, onOutput, signal: stop.signal, endDaemons: true })
        .then((result) => this.#notifier.note(`Each process starts afresh, which is slower: ${lastWords(result)}.`))
        .catch((error) => {
          if (!stop.signal.aborted) throw error;
        })
        .finally(() => {
          this.#sockets.set(key, Promise.resolve(undefined));
          resolve(undefined);
        });
      this.#running.set(stop, ended);
    }).finally(() => {
      clearTimeout(limit);
      signal.removeEventListener("abort", giveUp);
    });
  }

  /** The command that runs a launch in a fork, or its own where there can be none. */
  async commandFor(launch: Launch, signal: AbortSignal): Promise<readonly string[]> {
    signal.throwIfAborted();
    const [python = "", ...script] = launch.argv;
    const env = { ...launch.env, WAVEKIT_ROUND: undefined };
    const key = JSON.stringify([python, launch.cwd, env, launch.launcher, launch.preload]);
    if (!this.#sockets.has(key)) this.#sockets.set(key, this.#start(launch, key, signal));
    const socket = await this.#sockets.get(key);
    return socket === undefined ? launch.argv : [python, "-S", join(this.#folder, "warm_client.py"), socket, ...script];
  }

  /** Ends the parents, and whatever they have forked. */
  async close(): Promise<void> {
    for (const stop of this.#running.keys()) stop.abort();
    await Promise.all(this.#running.values());
  }
}
