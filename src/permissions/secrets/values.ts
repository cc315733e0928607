// Which values of a secrets file are secret. To hide `localhost` or `production` would garble ordinary output.
import { basename } from 'node:path';
import { isSecretsFile } from '../../workspace/secret-files.js';
import { isTokenAsUser, keyLinesIn, loginsIn } from './shapes.js';
import { isWordLike, looksRandom } from './word-like.js';

export interface Secret {
  value: string;
  /** Given for a value that ordinary text could hold too: what stands before it in its file. */
  lead?: string;
}

const MAX_LINE_CHARS = 20_000;
const LEAD_CHARS = 40;
const SECRET_NAME =
  /key(?!board|cloak|space|word)|secret|token(?!i[sz])|(?<!by|com)pass(?!ive|port)|pwd|credential|auth(?!or)|salt|private|signature/i;
/** It is the secret, and no setting for one, as `AUTH_PROVIDER` and `TOKEN_TTL` are. So even a word counts there. */
const SECRET_ITSELF =
  /(key|secret|token|(?<!by|com)pass|passw(or)?d|passphrase|pwd|[_.-]pw|[_.-]pin|credentials?|auth|ident|salt)([_.-]?(\d+|base|dev|test|prod|production|staging|local|old|new))?$/i;
const SECRET_VARIABLE = /(^|_)(TOKEN|SECRET|KEY|PAT)$|PASSW(OR)?D$/i;
const PUBLIC_NAME =
  /(^|[_.-])(id|name|model|host|region|version|path|dir|file|env|bucket|user|username|email|type|ur[il]|sha|commit|tag|image|address|domain)$/i;
const PLACEHOLDER =
  /^(password|changeme|change[_-]me|undefined|null|none|true|false|yes|no|on|off|required|disabled|x+|\*+|your[_-].*|<.*>|\{\{.*\}\}|[|>{[][-+\]}]?|(\w+ )?\$(\{.*\}|\(.*\)|[A-Z_]+))$/i;
const PATH = /^(\.{0,2}|~|[A-Z]:)([/\\][\w.-]+)+[/\\]?$/;
const ASSIGNMENT = /^[\s#]*(?:export |- )?["']?([\w./:@-]+?)["']?\s*(?:=|:\s)\s*(\S.*)$/;
const JSON_PAIR = /"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"/g;
/** As in a connection string or a query. */
const INNER_PASSWORD = /[;?&]\s*(?:password|pwd)=([^;&"'\s]+)/gi;
const GIT_CONFIG = /\.git[/\\](.*[/\\])?config(\.worktree)?$|\.git(config|modules)$/;
const SETTINGS_WITH_TOKENS =
  /(^|[/\\])(\.?mcp\.json|\.yarnrc(\.yml)?|(gradle|local|key|keystore)\.properties|pip\.(conf|ini)|\.flaskenv|database\.yml)$/i;

/** A secrets file, or settings that are read unasked but often hold a token. */
export function mayHoldValues(path: string): boolean {
  return isSecretsFile(path) || SETTINGS_WITH_TOKENS.test(path) || GIT_CONFIG.test(path);
}

export function secretsIn(text: string, path: string): Secret[] {
  if (/BEGIN (CERTIFICATE|PUBLIC KEY)/.test(text) && /\.pem$/i.test(path)) return keyLinesIn(text).flatMap(anywhere);
  return text.split(/[\r\n]+/).flatMap((whole) => {
    const line = whole.slice(0, MAX_LINE_CHARS).trim();
    return [...loginSecrets(line), ...valuesInLine(line, path).flatMap((value) => secretOf(value, line, path))];
  });
}

/** The tokens and passwords that commands inherit. */
export function secretVariables(env: NodeJS.ProcessEnv): Secret[] {
  return Object.entries(env).flatMap(([name, written = '']) => {
    const value = written.trim();
    const isSecret = SECRET_VARIABLE.test(name) && !/^([~/]|\w:\\)/.test(value);
    return [...loginSecrets(value), ...(isSecret ? secretOf(value, `${name}=${value}`) : [])];
  });
}

/** A line of a key, unless it is too short to be told from other text. */
export function anywhere(value: string): Secret[] {
  return value.length >= 8 ? [{ value }] : [];
}

function secretOf(value: string, line: string, path = ''): Secret[] {
  if (value === '' || PLACEHOLDER.test(value)) return [];
  const isPassphrase = value.split(' ').length > 2;
  const isLongEnough = value.length >= (/^\d+$/.test(value) ? 8 : 6);
  if (isPassphrase || (isLongEnough && !isWordLike(value))) {
    // A log shows it inside an address.
    return [...new Set([value, encodeURIComponent(value.toWellFormed())])].map((value) => ({ value }));
  }
  const lead = line.slice(0, Math.max(line.lastIndexOf(value), 0)).replace(/^[\s#]*(export |- )?/, '');
  // A search puts the file's name before a value that stands alone.
  return [{ value, lead: lead.slice(-LEAD_CHARS) || `${basename(path)}:` }];
}

function loginSecrets(text: string): Secret[] {
  if (!text.includes('@')) return [];
  return loginsIn(text).flatMap(({ user, password }) => [
    ...(isTokenAsUser(user) ? [{ value: user }] : []),
    ...secretOf(password, `://${user}:${password}`),
  ]);
}

function valuesInLine(line: string, path: string): string[] {
  if (GIT_CONFIG.test(path)) return [/authorization: \w+ ([^\s"]+)/i.exec(line)?.[1] ?? ''];
  // A line of a private key, or a file that is one token or password.
  if (/^[\w+/.-]{16,}={0,2}$/.test(line) && !isWordLike(line)) return [line];
  if (/secrets[/\\][^/\\.]+(\.txt)?$/i.test(path) && /^[^\s=:]+$/.test(line)) return [line];
  if (/netrc$/i.test(path)) return [/\bpassword\s+(\S+)/.exec(line)?.[1] ?? ''];
  if (/\.(pgpass|htpasswd)$/i.test(path)) return line.startsWith('#') ? [] : [line.slice(line.lastIndexOf(':') + 1)];
  const inner = [...line.matchAll(INNER_PASSWORD)].map(([, value = '']) => value);
  const pairs = /^[{["]/.test(line) ? [...line.matchAll(JSON_PAIR)] : [];
  if (pairs.length > 0) {
    return [
      ...inner,
      ...pairs.flatMap(([, name = '', value = '']) => (SECRET_NAME.test(name) ? valuesOf(name, value) : [])),
    ];
  }
  const [, name, written] = ASSIGNMENT.exec(line) ?? [];
  const counts = name && written && (SECRET_NAME.test(name) || !SETTINGS_WITH_TOKENS.test(path));
  return counts ? [...inner, ...valuesOf(name, unquoted(written))] : inner;
}

function unquoted(written: string): string {
  const [, , inQuotes] = /^(["'`])((?:\\.|(?!\1)[^\\])*)\1/.exec(written) ?? [];
  return inQuotes ?? written.replace(/\s#.*/, '').trim();
}

function valuesOf(name: string, value: string): string[] {
  // Only the tokens in an address are secret, as in a webhook's.
  if (/^[a-z][\w+.:-]*:\/\//i.test(value)) {
    const afterScheme = value.slice(value.indexOf('//') + 2).replace(/(^|@)[^@/?]*(?=[/?]|$)/, '/');
    return afterScheme.split(/[/?&=:@;]/).filter((piece) => piece.length >= 16 && looksRandom(piece));
  }
  if (value.includes('PRIVATE KEY')) return keyLinesIn(value);
  if (PATH.test(value) && !looksRandom(value)) return [];
  const isSecret = SECRET_ITSELF.test(name) || (looksRandom(value) && isLikelySecret(name, value));
  // A program that loads the file prints the value without its escapes.
  return isSecret ? [value, value.replace(/\\(["'\\$/])/g, '$1')] : [];
}

/** Of a value that looks random. Under any name, a class such as `PyLibMCCache` or a list of options can too. */
function isLikelySecret(name: string, value: string): boolean {
  if (PUBLIC_NAME.test(name)) return /key|secret|token/i.test(name);
  return SECRET_NAME.test(name) || (/\d/.test(value) && !/\s/.test(value));
}
