const MASK = '***';
const USER_INFO = /^([a-z][a-z\d+.:-]{0,63}:\/\/)([^/?#]*)@/i;
const PARAMETER = /([?&#;])([^?&#;=]{1,80})=([^&#;]+)/g;
const SECRET_WORD =
  /(?:^|_)(?:token|secret|password|passwd|pwd|pass|passphrase|credentials?|signature|sig|auth|authorization|jwt|bearer|(?:api|access|secret|private|account|subscription|license)_?key|(?:access|auth|api)token|clientsecret|session_?id)$/;
const KNOWN_TOKEN =
  /\b(?:gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{20,}|sk-[\w-]{32,}|[sr]k_live_\w{20,}|npm_\w{36}|AKIA[A-Z\d]{16}|AIza[\w-]{35}|eyJ[\w-]{10,4000}\.eyJ[\w-]{10,4000}\.[\w-]{10,})/g;
/** Long, with letters and digits, and not words: a key rather than a name. */
const RANDOM_LOOKING = /^(?=.*\d)(?=.*[a-z])[\w+/=%-]{20,}$/i;

/** Whether a parameter, variable or header of this name would hold a credential. */
export function isSecretName(name: string): boolean {
  return SECRET_WORD.test(
    name
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .replace(/[\s.-]/g, '_')
      .toLowerCase(),
  );
}

/** A URI for display, logs and prompts: passwords and tokens in it are replaced. */
export function maskUri(uri: string): string {
  return uri
    .replace(USER_INFO, (whole, scheme: string, userInfo: string) => {
      const colon = userInfo.indexOf(':');
      if (colon < 0) return RANDOM_LOOKING.test(userInfo) ? `${scheme}${MASK}@` : whole;
      const user = userInfo.slice(0, colon);
      return `${scheme}${RANDOM_LOOKING.test(user) ? MASK : user}:${MASK}@`;
    })
    .replace(PARAMETER, (whole, lead: string, name: string, value: string) =>
      isSecretName(name) || (/^(?:key|code)$/i.test(name) && RANDOM_LOOKING.test(value))
        ? `${lead}${name}=${MASK}`
        : whole,
    )
    .replace(KNOWN_TOKEN, MASK);
}

/** Free text, such as a server's message, with every URI in it masked and each known secret replaced. */
export function maskText(text: string, secrets: readonly string[] = []): string {
  // Replacing a very short value would shred the text, and show where the value occurs.
  const known = secrets.filter((secret) => secret.length >= 6).sort((a, b) => b.length - a.length);
  return known
    .reduce((masked, secret) => masked.replaceAll(secret, MASK), text)
    .replace(/\b[a-z][a-z\d+.-]{0,31}:[^\s"'<>]+/gi, maskUri)
    .replace(KNOWN_TOKEN, MASK);
}
