// Which values of a secrets file are worth hiding. To hide `localhost` or `production` would garble ordinary output.

/** Shorter values, such as a port or the dummy key of a local server, turn up in ordinary text. */
export const MIN_SECRET_LENGTH = 8;

const MAX_LINE_CHARS = 20_000;
const SECRET_NAME =
  /key(?!board|cloak|space|word)|secret|token(?!i[sz])|(?<!by|com)pass(?!ive|port)|pwd|credential|auth(?!or)|salt|private|signature/i;
/** It configures something secret, as `AUTH_PROVIDER` does, so an ordinary word is no secret there. */
const SETTING_NAME =
  /[_.-](id|realm|provider|mode|method|driver|store|strategy|algorithm|header|prefix|scopes?|audience|issuer|domain|table|ttl|timeout|lifetime|expiry|expiration|expires_in|ms|seconds)$/i;
const SECRET_VARIABLE = /(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|KEY|PAT)$/i;
const PUBLIC_NAME =
  /(^|[_.-])(name|model|host|region|version|path|dir|file|env|bucket|user|username|email|type|ur[il])$/i;
const PLACEHOLDER =
  /^(password|postgres|changeme|change[_-]me|localhost|undefined|required|disabled|development|production|x+|your[_-].*|<.*>|(\w+ )?\$(\{[\w:-]+\}|[A-Z_]+))$/i;
const PATH = /^(\.{0,2}|~)(\/[a-z_.-][a-z\d_.-]*)+\/?$/;
/** Words, numbers, addresses, versions and lists of them. */
const ORDINARY = /^(?:(?:[A-Z]?[a-z]+|[A-Z]+)\d{0,3}|\d+[a-z]{0,2})?$/;
const ASSIGNMENT = /^[\s#]*(?:export |- )?["']?([\w./:@-]+?)["']?\s*(?:=|:\s)\s*(\S.*)$/;
const JSON_PAIR = /"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"/g;
const URL_LOGIN = /:\/\/([^\s/:@]*)(?::([^\s/]+))?@/g;

export function secretValuesIn(text: string, path: string): string[] {
  if (/BEGIN (CERTIFICATE|PUBLIC KEY)/.test(text) && /\.pem$/i.test(path) && !text.includes('PRIVATE KEY')) return [];
  return text
    .split(/[\r\n]+/)
    .flatMap((line) => valuesInLine(line.slice(0, MAX_LINE_CHARS).trim(), path))
    .filter((value) => value.length >= MIN_SECRET_LENGTH && !PLACEHOLDER.test(value));
}

/** The tokens and passwords that commands inherit. */
export function secretVariables(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = '']) => {
    const isSecret = SECRET_VARIABLE.test(name) && !isOrdinary(value) && !/^([~/]|\w:\\)/.test(value);
    return [...loginsIn(value), ...(isSecret ? [value.trim()] : [])].filter((secret) => !PLACEHOLDER.test(secret));
  });
}

function loginsIn(text: string): string[] {
  if (!text.includes('@')) return [];
  return [...text.matchAll(URL_LOGIN)].flatMap(([, user = '', password = '']) => {
    // Git hosts take a token in place of the name.
    if (user.length >= 20 && !isOrdinary(user)) return [user, password];
    if (password === '') return [];
    return password.length >= MIN_SECRET_LENGTH ? password : `${user}:${password}@`;
  });
}

function valuesInLine(line: string, path: string): string[] {
  // A line of a private key, or a file that is one token.
  if (/^[\w+/.-]{16,}={0,2}$/.test(line) && !isOrdinary(line)) return [line];
  const logins = loginsIn(line);
  if (/\.git[/\\]config$/.test(path)) return [...logins, /authorization: \w+ (\S+)/i.exec(line)?.[1] ?? ''];
  if (/netrc$/i.test(path)) return [/\bpassword\s+(\S+)/.exec(line)?.[1] ?? ''];
  if (/\.(pgpass|htpasswd)$/i.test(path)) return [line.slice(line.lastIndexOf(':') + 1)];
  if (/^[{["]/.test(line)) {
    const pairs = [...line.matchAll(JSON_PAIR)].filter(([, name = '']) => SECRET_NAME.test(name));
    return [...logins, ...pairs.flatMap(([, name = '', value = '']) => secretsOf(name, value))];
  }
  const [, name, written] = ASSIGNMENT.exec(line) ?? [];
  return name && written ? [...logins, ...secretsOf(name, unquoted(written))] : logins;
}

function unquoted(written: string): string {
  const [, , inQuotes] = /^(["'`])((?:\\.|(?!\1)[^\\])*)\1/.exec(written) ?? [];
  return inQuotes ?? written.replace(/\s#.*/, '').trim();
}

function secretsOf(name: string, value: string): string[] {
  // Only the tokens in an address are secret, as in a webhook's.
  if (/^[a-z][\w+.:-]*:\/\//i.test(value)) {
    const afterScheme = value.slice(value.indexOf('//') + 2).replace(/(^|@)[^@/?]*(?=[/?]|$)/, '/');
    return afterScheme.split(/[/?&=:@;]/).filter((piece) => piece.length >= 16 && !isOrdinary(piece));
  }
  if (value.includes('PRIVATE KEY')) return value.split('\\n').filter((piece) => !piece.includes('-----'));
  const named = SECRET_NAME.test(name) && !PATH.test(value) && !(SETTING_NAME.test(name) && isOrdinary(value));
  const isSecret = PUBLIC_NAME.test(name) ? named && !isOrdinary(value) : named || !isOrdinary(value);
  // A program that loads the file prints the value without its escapes.
  return isSecret ? [value, value.replace(/\\(["'\\$/])/g, '$1')] : [];
}

function isOrdinary(value: string): boolean {
  const pieces = value.split(/[\s_.,:/@*~-]/);
  const isCode = pieces.length > 2 && pieces.some((piece) => /^\d{5,}$/.test(piece));
  return !isCode && pieces.every((piece) => piece.length < 20 && ORDINARY.test(piece));
}
