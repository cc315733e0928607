import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { SecretFinder } from '../../src/permissions/secrets/finder.js';
import { withoutModelKeys } from '../../src/permissions/secrets/model-keys.js';
import { MASK, Secrets } from '../../src/permissions/secrets/secrets.js';
import { secretsIn } from '../../src/permissions/secrets/values.js';
import { isSecretsFile } from '../../src/workspace/secret-files.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';
import { bodyOf, madeUp, privateKey } from './made-up.js';

test.each([
  ['.env', 'API_KEY=sk-live-abcdef', ['sk-live-abcdef']],
  ['.env', 'export DB_PASSWORD="correct horse" # note\r\n', ['correct horse']],
  ['.env', '# OLD_TOKEN = abcdefgh # gone', ['abcdefgh']],
  ['.env', 'STRIPE=4eC39HqLyjWDarjt', ['4eC39HqLyjWDarjt']],
  ['.env', 'DATABASE_URL=postgres://app:hunter2hunter2@db.example.org/app', ['hunter2hunter2']],
  ['.env', 'DATABASE_URL=postgres://admin:pw@localhost/app', ['pw']],
  ['.env', 'HOOK=https://example.org/services/T0/Xk29dLq0Zp8sN3vB7mWc', ['Xk29dLq0Zp8sN3vB7mWc']],
  ['.env', 'PORT=3000\nHOST=localhost\nNODE_ENV=production\nAPI=https://api.example.org/v1\nBIND=127.0.0.1', []],
  ['.env', 'MODEL=claude-opus-4-5-20251101\nDB=shop_development\nKEY_FILE=./keys/dev.pem\nPASSWORD=password', []],
  ['.env', 'KEYCLOAK_REALM=warehouse\nAUTH_CLIENT_ID=frontend\nAUTH_PROVIDER=firebase\nTOKEN_TTL=86400000', []],
  ['.env', 'KEYCLOAK_PASSWORD=warehouse\nAWS_ACCESS_KEY_ID=AKIA4EC39HQLYJ', ['warehouse', 'AKIA4EC39HQLYJ']],
  ['.env', 'DB_PASSWORD=Xk9!2qz\nPIN_CODE=\nADMIN_PASS=a1', ['Xk9!2qz', 'a1']],
  ['.env', 'SMTP_PASSWORD=p@ss#9x/Q', ['p@ss#9x/Q', 'p%40ss%239x%2FQ']],
  ['android/key.properties', 'storePassword=aB3dE5f\nstoreFile=a.jks', ['aB3dE5f']],
  ['.env', 'DB="Server=db;User=sa;Password=Zq8!x;"', ['Zq8!x']],
  ['.env', 'APP=MyCompanyApp\nCOLOR=#ff00aa\nTENANT_ID=9f8e7d6c-5b4a-4c3d-8e2f-1a0b9c8d7e6f\nUSE_AUTH=true', []],
  ['.env', 'CACHE=django.backends.PyLibMCCache\nOAUTH2_CLIENT_ID=4eC39HqLyjWDarjt', []],
  ['.yarnrc.yml', 'yarnPath: .yarn/releases/4eC39HqLyjWDarjt.cjs\nnpmAuthToken: "aB3dE5fG7h"', ['aB3dE5fG7h']],
  ['.git/config', 'url = ssh://git@example.org/a\nmerge = refs/heads/fix-4eC39HqLyjWD', []],
  ['.git/config', 'extraheader = AUTHORIZATION: basic eC1hY2Nlc3M6YQ==', ['eC1hY2Nlc3M6YQ==', 'eC1hY2Nlc3M6YQ%3D%3D']],
  ['.mcp.json', `{"API_KEY":"\${input:api-key}","Authorization":"Bearer \${TOKEN_2}"}`, []],
  ['.npmrc', '//registry.example.org/:_authToken=npm_aB3dE5fG7h', ['npm_aB3dE5fG7h']],
  ['secrets.yaml', 'db:\n  password: "open sesame"\n  name: warehouse', ['open sesame']],
  ['credentials.json', '{"type":"service_account","client_secret":"abcd-efgh"}', ['abcd-efgh']],
  ['.netrc', 'machine example.org login me password opensesame', ['opensesame']],
  [
    'a.pem',
    '-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkq9w0B+/AQ==\n-----END PRIVATE KEY-----',
    ['MIIEvQIBADANBgkq9w0B+/AQ==', 'MIIEvQIBADANBgkq9w0B%2B%2FAQ%3D%3D'],
  ],
  ['a.pem', '-----BEGIN CERTIFICATE-----\nMIIEvQIBADANBgkq9w0B+/AQ==\n-----END CERTIFICATE-----', []],
])('the secrets of %s with %j', (name, text, values) => {
  expect([...new Set(secretsIn(text, name).map(({ value }) => value))]).toEqual(values);
});

test('among many folders, a new file is found at once, however far from the call', async () => {
  const root = scratchFolder(Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`p${index}/a`, ''])));
  const finder = new SecretFinder([root]);
  const foundHere = async () => (await finder.changedFiles([])).filter((path) => path.startsWith(root)).sort();
  expect(await foundHere()).toEqual([]);
  const files = ['p1/.git/config', 'p150/.vscode/mcp.json', 'p200/deep/.env'];
  writeFiles(root, Object.fromEntries(files.map((name) => [name, ''])));
  expect(await foundHere()).toEqual(files.map((name) => join(root, name)));
});

test('past the folders that one call looks at, a new file is found at once if near, and else soon', async () => {
  const root = scratchFolder();
  for (let index = 10; index < 45; index++) mkdirSync(join(root, `p${index}`));
  await setTimeout(50);
  const finder = new SecretFinder([root], 10);
  await finder.changedFiles();
  const plant = (...numbers) =>
    numbers.map((number) => {
      writeFiles(root, { [`p${number}/.env`]: '' });
      return join(root, `p${number}/.env`);
    });
  const near = plant(44);
  const read = { kind: 'read', path: join(root, 'p44/a.log') };
  expect(await finder.changedFiles([read])).toEqual(expect.arrayContaining(near));
  const far = plant(22, 32, 42);
  const calls = [await finder.changedFiles([]), await finder.changedFiles([]), await finder.changedFiles([])];
  expect(calls.flat()).toEqual(expect.arrayContaining(far));
  const others = plant(23, 33, 43);
  expect(await finder.changedFiles([], performance.now() + 31_000)).toEqual(expect.arrayContaining(others));
});

test.each([
  ['env.production', true],
  ['app.env.local', true],
  ['.envs/.production/.postgres', true],
  ['secrets.prod.json', true],
  ['prod.secrets.yaml', true],
  ['.secrets.local', true],
  ['wp-config.php', true],
  ['env.production.ts', false],
  ['env.example', false],
  ['secrets.schema.json', false],
  ['.envs/py/lib/os.py', false],
])('whether %s is a secrets file', (path, expected) => expect(isSecretsFile(`/shop/${path}`)).toBe(expected));

const lines = (text) => text.trim().split(/\s*\n\s*/);

function maskWith(env, text) {
  const secrets = new Secrets();
  secrets.learnFrom(env, '.env');
  return secrets.mask(text);
}

test.each(
  lines(`
    bookstore/models.py
    from bookstore.models import Book
    Author: bookstore <bookstore@example.org>
    POSTGRES_USER=bookstore
    "name": "bookstore",
    password = bookstore.settings.PASSWORD
    connect(password=bookstore, user=x)
    fields = ["password", "bookstore"]
    Reset the password bookstore gave you
    commit 0123456789abcdef0123456789abcdef01234567`),
)('a password that is a word leaves %j alone', (text) => {
  expect(maskWith('POSTGRES_PASSWORD=bookstore\nAPI_TOKEN=0123456789abcdef0123456789abcdef01234567', text)).toBe(text);
});

test.each(
  lines(`
    POSTGRES_PASSWORD=§
    - POSTGRES_PASSWORD: §
    {"user":"bookstore","password":"§"}
    postgres://bookstore:§@db/bookstore
    host=db password=§ dbname=bookstore
    os.getenv("DB_PASSWORD", "§")
    mysql -u bookstore -p§ bookstore
    CREATE USER bookstore WITH PASSWORD '§';`),
)('a password that is a word is hidden in %j', (text) => {
  expect(maskWith('POSTGRES_PASSWORD=bookstore', text.replace('§', 'bookstore'))).toBe(text.replace('§', MASK));
});

test.each(['glpat-', 'eyJ-', 'secret=a'])('megabytes of %s are no trouble', (start) => {
  const text = start + start.replace('=', '').repeat(2_000_000);
  expect(maskWith('', text) === text).toBe(true);
});

test('a stock password is hidden in its own line alone', () => {
  const text = 'ADMIN_PASSWORD=admin\nlogin(password="admin")';
  expect(maskWith('ADMIN_PASSWORD=admin', text)).toBe(`ADMIN_PASSWORD=${MASK}\nlogin(password="admin")`);
});

test.each([
  ['use(§)', `ghp_${madeUp('a', 36)}`],
  ['§', `sk-ant-api03-${madeUp('b', 95)}`],
  ['id §.', 'AKIA'.concat('QWZXNMBVKJHGTRPL')],
  ['§', `eyJ${madeUp('c', 30)}.eyJ${madeUp('d', 40)}.${madeUp('e', 43)}`],
  ['"client_secret": "§"', madeUp('f', 24)],
  ['    token: §', madeUp('g', 32)],
  ['Authorization: Bearer §', madeUp('h', 32)],
  ...[
    "define( 'DB_PASSWORD', '§' );",
    'password := "§"',
    "const API_KEY: string = '§';",
    'const apiKey string = "§"',
    "const token = '§';",
    "process.env.API_KEY || '§'",
    'os.getenv("API_KEY", "§")',
    '<password>§</password>',
    '<add key="ClearTextPassword" value="§" />',
    '- name: DB_PASSWORD\n  value: "§"',
    '- DB_PASS=§',
    'SECRET_KEY_BASE=§',
    'aws_session_token=§',
    'curl -u admin:§ https://example.org',
    'mysql --password § shop',
  ].map((text) => [text, madeUp('k', 24)]),
  ['Server=db;Password=§;', 'q7Zk2Lm9Xw4R'],
  ["SECRET_KEY = '§'", 'django-insecure-k3$x(9v!m2@q#7z&w8^r=5t*y1)u4+i6'],
  ['use(§)', `gsk_${madeUp('l', 52)}`],
  ['use(§)', `whsec_${madeUp('m', 32)}`],
  ['https://me:§@example.org/a.git', madeUp('i', 12)],
  ['https://§@example.org/a.git', madeUp('j', 40)],
])('a secret is known by its shape in %j', (text, secret) => {
  expect(maskWith('', text.replace('§', secret))).toBe(text.replace('§', MASK));
});

test.each([
  `ghp_${'x'.repeat(36)}`,
  'AKIA'.concat('IOSFODNN7EXAMPLE'),
  'postgres://user:password@localhost and redis://:$REDIS_PASSWORD@db and https://a:{token}@example.org',
  `"nextPageToken": "${madeUp('a', 40)}", "integrity": "sha512-${madeUp('b', 86)}=="`,
  'login(password="testpass24680"); api_key = "sk-1234567890abcdef"',
  `NextToken=${madeUp('d', 40)} token: "0x${'9f8e7d6c5b'.repeat(4)}" token = lexer.nextToken2ndPass`,
  `"password": "pbkdf2_sha256$10000$${madeUp('e', 12)}$${madeUp('f', 43)}=", private_key: ed25519.Ed25519PrivateKey`,
  'const apiKey = settings.OAUTH2_CLIENT_V2_KEY; secret = decodeBase64ToUtf8String(text)',
  "if (text.startsWith('-----BEGIN PRIVATE KEY-----')) return parseUnencryptedPrivateKeyFromTextOrThrowAnError(text);",
  `-----BEGIN CERTIFICATE-----\n${madeUp('c', 64)}\n-----END CERTIFICATE-----`,
])('%j stays', (text) => expect(maskWith('', text)).toBe(text));

test.each([
  ['as it is', (key) => key],
  ['in JSON', (key) => JSON.stringify({ key })],
  ['in a diff', (key) => key.replace(/^/gm, '+')],
  ['after a search', (key) => key.replace(/^/gm, 'docs/notes.txt:12:')],
  ['with no end', (key) => key.slice(0, 200)],
])('a private key is hidden %s', (_, format) => {
  const key = privateKey();
  const masked = maskWith('', format(key));
  expect(bodyOf(key).filter((line) => masked.includes(line.slice(0, 16)))).toEqual([]);
  expect(masked).toContain('BEGIN PRIVATE KEY');
});

test("commands get no variable that holds a model's key, whole or in part", () => {
  const key = 'sk-0123456789abcdef';
  const kept = { PATH: '/opt/lm-studio/bin' };
  const env = { ...kept, OPENAI_API_KEY: key, COPY: key, HEADER: `Bearer ${key}`, LOCAL: 'lm-studio' };
  expect(withoutModelKeys(env, ['lm-studio'])).toEqual(kept);
});

test("a local server's dummy key is not masked, and any other is", () => {
  const secrets = new Secrets();
  secrets.add(['placeholder', 'lm-studio', 'my-password']);
  expect(secrets.mask('placeholder lm-studio my-password')).toBe('placeholder lm-studio [secret hidden]');
});
