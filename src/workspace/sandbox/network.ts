// What changes for a command that is granted the network. It could send away all that it reads, so it gets no logins.
import { readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';

const SECRET_WORD =
  /(^|[^a-z])(key|pat|pass|pw|auth|dsn|jwt|cookie|webhook)([^a-z]|$)|token(?!i[sz])|secret|passw(or)?d|passphrase|credential|(api|access|private)key|_pwd|npmAuth/i;
const LOGIN_IN_ADDRESS = /(?<=:\/\/)[^\s/]+@/g;
/** There is no network without these, whatever they hold. */
const PROXY = /(^|_)(https?|all)_proxy$|^npm_config_proxy$/i;
const CERTIFICATES = /(CA_?(CERTS|BUNDLE|INFO|FILE)|_CERT(_FILE|_DIR)?)$/i;
const SETTING = /^\s*(?:- )?["']?([^\s=#;"']+?)["']?\s*(?:=|:(?:\s|$))/;

/** A login in an address is left out, so that a private index is not silently replaced by the public one. */
export function withoutSecretVariables(env: NodeJS.ProcessEnv, granted: readonly string[] = []): NodeJS.ProcessEnv {
  const kept = Object.entries(env).flatMap(([name, value = '']) => {
    if (granted.includes(name) || PROXY.test(name)) return [[name, value]];
    // git refuses to run if one of its numbered settings is missing.
    if (/^GIT_CONFIG_VALUE_/.test(name) && /^authorization:/i.test(value)) return [[name, '']];
    const isSecret = SECRET_WORD.test(name) && !/^GIT_CONFIG_KEY_/.test(name);
    return isSecret ? [] : [[name, value.replace(LOGIN_IN_ADDRESS, '')]];
  });
  return Object.fromEntries(kept);
}

/** The files and folders of certificates that variables name. By its name alone, such a file passes for a key. */
export function trustedCertificates(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, path = '']) => {
    if (!CERTIFICATES.test(name) || !path.startsWith('/')) return [];
    const text = textOf(path);
    return text.includes('BEGIN CERTIFICATE') && !text.includes('PRIVATE KEY') ? [path] : [];
  });
}

/** These hold a package manager's logins, but also its registry and how it lays packages out. */
export function isPackageSettings(path: string): boolean {
  return /^\.(npmrc|yarnrc\.yml)$/.test(basename(path));
}

export function settingsWithoutLogins(path: string): string {
  const isPlain = (line: string): boolean => {
    const name = SETTING.exec(line)?.[1];
    return name !== undefined && !SECRET_WORD.test(name);
  };
  return textOf(path).split(/\r?\n/).filter(isPlain).join('\n').replace(LOGIN_IN_ADDRESS, '');
}

function textOf(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}
