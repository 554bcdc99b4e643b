// The secrets that this process was given. All that it prints or stores goes through here.
import { Concealer, joinSecrets, type Secret } from "../core/secrets.ts";

let current = new Concealer();

/** Adds to them. Call it before the text that holds them is shown, stored or made a name. */
export function keepSecrets(secrets: readonly Secret[], inherited: readonly Secret[] = []): void {
  if (secrets.length + inherited.length === 0) return;
  current = new Concealer(joinSecrets(current.secrets, secrets), joinSecrets(current.inherited, inherited));
}

export function concealer(): Concealer {
  return current;
}
