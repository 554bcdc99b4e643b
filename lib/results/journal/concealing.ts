// Takes the secrets out of a journal's lines: before today's are written, and after those of commit 091b9df are read.
import { isRecord } from "../../core/json.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import { findSecrets } from "../../core/secret_search.ts";
import type { Concealer, Seal, Secret } from "../../core/secrets.ts";
import { joinWords } from "../../core/words.ts";
import type { JournalRun, RunHeader } from "./lines.ts";

/** The secrets that a stored run holds. Only those of commit 091b9df and before, which have no inputs, hold any. */
export function secretsOfRun({ inputs, command, settings }: RunHeader): Secret[] {
  if (inputs) return [];
  // Version 1 has no command, but the variables of each side.
  const envs = Object.values<unknown>(Object(settings["--env"])).filter(isRecord).map((env) =>
    Object.entries(env).map((pair) => pair.join("="))
  );
  return findSecrets(command ?? envs.flatMap((variables) => ["--env", joinWords(variables)]));
}

type Checked = Pick<RunHeader, "settings" | "inputs" | "secrets">;

/** What `--resume` checks, with a hash of each secret that it held. */
export function concealChecked({ settings, inputs }: Checked, concealer: Concealer, seal?: Seal): Checked {
  const concealed = concealer.json({ settings, inputs });
  return { ...concealed, secrets: seal && concealer.seals(concealed, seal) };
}

export function concealHeader(run: JournalRun, concealer: Concealer, seal?: Seal): JournalRun {
  if (concealer.secrets.length === 0) return run;
  return { ...concealer.json(run), ...concealChecked(run, concealer, seal), builds: run.builds };
}

/** A failure's detail and a warning quote what the program has printed. */
export function concealQuotes(record: ProcessRecord, concealer: Concealer): ProcessRecord {
  if (concealer.secrets.length + concealer.inherited.length === 0) return record;
  const withDetail = <T extends { detail?: string }>(item: T): T =>
    item.detail === undefined ? item : { ...item, detail: concealer.log(item.detail) };
  return {
    ...record,
    failure: record.failure && withDetail(record.failure),
    warnings: record.warnings?.map((warning) => concealer.log(warning)),
    results: record.results.map(withDetail),
  };
}

export function concealRecord(record: ProcessRecord, concealer: Concealer): ProcessRecord {
  return concealer.json(concealQuotes(record, concealer));
}
