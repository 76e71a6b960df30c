import { detectSecrets } from '../secrets/detector';
import { isSecretName } from '../secrets/secret-names';

/** Whether a server gets this one of the editor's variables without asking for it. */
export type Inheritance = (name: string, value: string, platform: NodeJS.Platform) => boolean;

const CODEX_UNIX = new Set(
  'HOME LOGNAME PATH SHELL USER LANG LC_ALL TERM TMPDIR TZ __CF_USER_TEXT_ENCODING'.split(' '),
);
const CODEX_WINDOWS = new Set(
  `PATH PATHEXT COMSPEC SHELL SYSTEMROOT SYSTEMDRIVE USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH PROGRAMFILES
  PROGRAMFILES(X86) PROGRAMW6432 PROGRAMDATA LOCALAPPDATA APPDATA TEMP TMP TMPDIR POWERSHELL PWSH`.split(/\s+/),
);
const GEMINI_WORDS = /TOKEN|SECRET|PASSW(?:OR)?D|KEY|AUTH|CRED(?:S|ENTIAL)|PRIVATE|CERT/i;
const GEMINI_NAMES = new Set(
  `DATABASE_URL DB_URI CONNECTION_STRING CLIENT_ID AZURE_CLIENT_ID AZURE_TENANT_ID AWS_DEFAULT_REGION SLACK_WEBHOOK_URL
  TWILIO_ACCOUNT_SID GOOGLE_CLOUD_ACCOUNT GOOGLE_CLOUD_PROJECT FIREBASE_PROJECT_ID`.split(/\s+/),
);

/** The extension host runs with this one, and it would turn any Electron program into plain Node. */
export const asOutsideTheEditor: Inheritance = (name) => name.toUpperCase() !== 'ELECTRON_RUN_AS_NODE';

export const asInCodex: Inheritance = (name, _value, platform) =>
  platform === 'win32' ? CODEX_WINDOWS.has(name.toUpperCase()) : CODEX_UNIX.has(name);

export const asInGemini: Inheritance = (name, value, platform) => {
  if (name.startsWith('GEMINI_CLI_')) return true;
  if (GEMINI_WORDS.test(name) || GEMINI_NAMES.has(name.toUpperCase())) return false;
  // The working folder's variable reads like a password's.
  if (isSecretName(name) && name !== 'PWD') return false;
  const holdsCredential = value.includes('-----BEGIN ') || detectSecrets(value, { isWary: true }).length > 0;
  return !holdsCredential && asOutsideTheEditor(name, value, platform);
};
