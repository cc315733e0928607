// Secrets that show what they are, in whatever text. The prefixes and sizes of the tokens are mostly those that the
// rules of gitleaks state (https://github.com/gitleaks/gitleaks, MIT licence).
import { maskNamed, SAMPLE } from './named.js';
import { isWordLike, looksRandom } from './word-like.js';

const PLAIN = '[A-Za-z\\d]';
const HEX = '[a-fA-F\\d]';
const DASHED = '[\\w-]';
const BASE64 = '[\\w+/=-]';

/** By issuer: how a token starts, what the rest is made of, and the size of that rest. */
const TOKENS: Record<string, [start: string, alphabet: string, size: string]> = {
  '1Password': ['ops_eyJ', BASE64, '250,'],
  age: ['AGE-SECRET-KEY-1', PLAIN, '58'],
  Alibaba: ['LTAI', PLAIN, '20'],
  Anthropic: ['sk-ant-[a-z]+\\d\\d-', DASHED, '80,'],
  Artifactory: ['AKCp', PLAIN, '69'],
  Atlassian: ['ATATT3', BASE64, '186'],
  AWS: ['A[KSB]IA', '[A-Z2-7]', '16'],
  'AWS Bedrock': ['ABSK', BASE64, '109,'],
  Brevo: ['xkeysib-', DASHED, '81'],
  Databricks: ['dapi', HEX, '32'],
  DigitalOcean: ['do[opr]_v1_', HEX, '64'],
  Discord: ['discord(?:app)?\\.com/api/webhooks/\\d{17,20}/', DASHED, '60,'],
  Doppler: ['dp\\.pt\\.', PLAIN, '43'],
  'Fly.io': ['f(?:o1|m1[ar]|m2)_', BASE64, '43,'],
  GitHub: ['gh[opsur]_', PLAIN, '36,'],
  'GitHub, fine-grained': ['github_pat_', '\\w', '82'],
  GitLab: ['gl(?:pat|dt|rt|ptt|oas|soat|agent|cbt|ft|imt|ffct)-', DASHED, '20,'],
  Google: ['AIza', DASHED, '35'],
  'Google, access': ['ya29\\.', '[\\w.-]', '50,'],
  'Google, client': ['GOCSPX-', DASHED, '28'],
  Grafana: ['gl(?:c|sa)_', BASE64, '32,'],
  Groq: ['gsk_', PLAIN, '52'],
  Heroku: ['HRKU-AA', DASHED, '58'],
  'Hugging Face': ['(?:hf|api_org)_', PLAIN, '34'],
  'JSON Web Token': [`(?<!\\w-)eyJ${DASHED}{16,2000}\\.eyJ`, '[\\w.-]', '28,'],
  Linear: ['lin_api_', PLAIN, '40'],
  'New Relic': ['NRAK-', PLAIN, '27'],
  Notion: ['ntn_', PLAIN, '46'],
  npm: ['npm_', PLAIN, '36'],
  OpenAI: ['sk-(?:proj|svcacct|admin)-', DASHED, '100,'],
  'OpenAI, older, and those that took its form': ['sk-', PLAIN, '32,'],
  OpenRouter: ['sk-or-v1-', HEX, '64'],
  OpenShift: ['sha256~', DASHED, '43'],
  Perplexity: ['pplx-', PLAIN, '48'],
  PlanetScale: ['pscale_(?:tkn|oauth|pw)_', '[\\w=.-]', '32,'],
  Postman: ['PMAK-', DASHED, '59'],
  Pulumi: ['pul-', HEX, '40'],
  PyPI: ['pypi-AgEIcHlwaS5vcmc', DASHED, '50,'],
  RubyGems: ['rubygems_', HEX, '48'],
  SendGrid: ['SG\\.', '[\\w=.-]', '66'],
  Sentry: ['sntry[su]_', BASE64, '64,'],
  Shopify: ['shp(?:at|ca|pa|ss)_', HEX, '32'],
  Slack: ['(?:xox[abeoprs]|xapp)-\\d', DASHED, '20,'],
  'Slack webhook': ['hooks\\.slack\\.com/(?:services|workflows|triggers)/', BASE64, '43,'],
  Square: ['sq0atp-', DASHED, '22,'],
  Stripe: ['[rs]k_(?:test|live|prod)_', PLAIN, '10,'],
  'Stripe webhook': ['whsec_', PLAIN, '32,'],
  Telegram: ['(?:bot)?\\d{8,10}:AA', DASHED, '33'],
  Terraform: ['atlasv1\\.', BASE64, '60,'],
  Vault: ['hv[bs]\\.', DASHED, '90,'],
};

/** What is longer is data, and megabytes of it would overflow the matcher's stack. */
const LONGEST_TOKEN = 10_000;
const SHAPES = Object.values(TOKENS).map(
  ([start, alphabet, size]) => `${start}(${alphabet}{${size.replace(/,$/, `,${LONGEST_TOKEN}`)}})`,
);
const TOKEN = new RegExp(`\\b(?:${SHAPES.join('|')})(?!${PLAIN})`, 'g');
const LOGIN = /:\/\/([^\s/:@"'`]{0,500})(?::([^\s/"'`]{1,500}))?@/g;
/** Where a program or a reader is to put the password. */
const TEMPLATE = /[{}<>[\]]|^[$%*]|\.\.\.|\*\*/;

const KEY_START = /-----BEGIN[ A-Z\d_-]{0,100}PRIVATE KEY(?: BLOCK)?-----/;
const LONGEST_KEY = 16_000;
const KEY_BLOCK = new RegExp(`${KEY_START.source}(?:(?!-----[A-Z])[^]){0,${LONGEST_KEY}}(?:-----END)?`, 'g');
/** Room for the headers of an encrypted key, and for what a search puts before a line. */
const KEY_HEADER_CHARS = 500;

export function maskPrivateKeys(text: string, mask: string): string {
  return text.replace(KEY_BLOCK, (block) => linesOfKey(block).reduce((rest, line) => rest.replace(line, mask), block));
}

/** Tokens of a known shape, and random values that are called a password or the like. */
export function maskTokens(text: string, mask: string): string {
  const shaped = text.replace(TOKEN, (token, ...groups) => (isReal(groups.find(Boolean)) ? mask : token));
  return maskNamed(shaped, mask).replace(LOGIN, (match, user, password = '') => {
    if (isTokenAsUser(user)) return `://${mask}@`;
    const isSecret = password.length >= 8 && !TEMPLATE.test(password) && !isWordLike(password.replace(/%..|@/g, '-'));
    return isSecret ? `://${user}:${mask}@` : match;
  });
}

export function hasShapedSecret(text: string): boolean {
  return maskTokens(maskPrivateKeys(text, ''), '') !== text;
}

/** The lines of the private keys in a text. Once known, they can be masked where they come without their header. */
export function keyLinesIn(text: string): string[] {
  return text.match(KEY_BLOCK)?.flatMap(linesOfKey) ?? [];
}

/** Whether a line could come from the middle of a private key. It could as well be a certificate's. */
export function mayHoldKeyLine(text: string): boolean {
  return text.match(/(?<![A-Za-z\d+/])[A-Za-z\d+/]{64,77}(?=["',\s]*$)/gm)?.some(isKeyLine) ?? false;
}

/** Where a private key starts that has not ended yet. */
export function openKeyAt(text: string): number | undefined {
  const start = text.lastIndexOf('-----BEGIN');
  if (start < 0 || text.length - start > LONGEST_KEY) return undefined;
  const rest = text.slice(start);
  const isOpen = KEY_START.test(rest) && !rest.includes('-----END');
  return isOpen && (rest.length < KEY_HEADER_CHARS || keyLinesIn(rest).length > 0) ? start : undefined;
}

/** The names and passwords in a text's addresses. */
export function loginsIn(text: string): { user: string; password: string }[] {
  return [...text.matchAll(LOGIN)].map(([, user = '', password = '']) => ({ user, password }));
}

/** Git hosts take a token in place of the name. */
export function isTokenAsUser(user: string): boolean {
  return user.length >= 20 && looksRandom(user) && !TEMPLATE.test(user);
}

function isReal(rest: string): boolean {
  return new Set(rest).size >= 8 && !SAMPLE.test(rest) && !(/[a-z]/.test(rest) && isWordLike(rest));
}

/** None for code that only speaks of the header. */
function linesOfKey(block: string): string[] {
  // A diff's plus is no part of the line.
  const body = block.replace(/\\+[rn]/g, '\n').replace(/^\+/gm, '');
  const lines = body.match(/(?:[A-Za-z\d+/]|\\\/){40,}={0,2}/g)?.filter(isKeyLine) ?? [];
  if (lines[0] === undefined || body.indexOf(lines[0]) > KEY_HEADER_CHARS) return [];
  const last = /([A-Za-z\d+/]{4,}={0,2})[\s"',+]*\n.*-----END$/.exec(body.slice(-KEY_HEADER_CHARS))?.[1];
  return last && !lines.at(-1)?.endsWith(last) ? [...lines, last] : lines;
}

function isKeyLine(run: string): boolean {
  return /[A-Z]/.test(run) && /[a-z]/.test(run) && !isWordLike(run);
}
