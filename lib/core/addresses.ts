const USER_PART = /\b([a-z][\w+.-]*:\/\/)([^\s/'"]*)@/gi;
const TOKEN_PART = /(:\/\/[^\s?'"]*)\?[^\s'"]*(?:token|key|secret|pass|sig|auth)[^\s'"]*/gi;

/** A text without the credentials in its URLs. A token may stand as the user's name, which only SSH needs. */
export function withoutCredentials(text: string): string {
  if (!text.includes("://")) return text;
  const keepName = (_: string, scheme: string, user: string): string =>
    /ssh/i.test(scheme) ? `${scheme}${user.replace(/:.*/, "")}@` : scheme;
  return text.replace(USER_PART, keepName).replace(TOKEN_PART, "$1");
}
