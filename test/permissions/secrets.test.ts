import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SecretFinder } from '../../src/permissions/secrets/finder.js';
import { Secrets, withoutModelKeys } from '../../src/permissions/secrets/secrets.js';
import { secretValuesIn } from '../../src/permissions/secrets/values.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

test.each([
  ['.env', 'API_KEY=sk-live-abcdef', ['sk-live-abcdef']],
  ['.env', 'export DB_PASSWORD="correct horse" # note\r\n', ['correct horse']],
  ['.env', '# OLD_TOKEN = abcdefgh # gone', ['abcdefgh']],
  ['.env', 'STRIPE=4eC39HqLyjWDarjt', ['4eC39HqLyjWDarjt']],
  ['.env', 'DATABASE_URL=postgres://app:hunter2hunter2@db.example.org/app', ['hunter2hunter2']],
  ['.env', 'DATABASE_URL=postgres://admin:pw@localhost/app', ['admin:pw@']],
  ['.env', 'HOOK=https://example.org/services/T0/Xk29dLq0Zp8sN3vB7mWc', ['Xk29dLq0Zp8sN3vB7mWc']],
  ['.env', 'PORT=3000\nHOST=localhost\nNODE_ENV=production\nAPI=https://api.example.org/v1\nBIND=127.0.0.1', []],
  ['.env', 'MODEL=claude-opus-4-5-20251101\nDB=shop_development\nKEY_FILE=./keys/dev.pem\nPASSWORD=password', []],
  ['.env', 'KEYCLOAK_REALM=warehouse\nAUTH_CLIENT_ID=frontend\nAUTH_PROVIDER=firebase\nTOKEN_TTL=86400000', []],
  ['.env', 'KEYCLOAK_PASSWORD=warehouse\nAWS_ACCESS_KEY_ID=AKIA4EC39HQLYJ', ['warehouse', 'AKIA4EC39HQLYJ']],
  ['.git/config', 'url = ssh://git@example.org/a\nmerge = refs/heads/fix-4eC39HqLyjWD', []],
  ['.git/config', 'extraheader = AUTHORIZATION: basic eC1hY2Nlc3M6YQ==', ['eC1hY2Nlc3M6YQ==']],
  ['.mcp.json', `{"API_KEY":"\${input:api-key}","Authorization":"Bearer \${TOKEN_2}"}`, []],
  ['.npmrc', '//registry.example.org/:_authToken=npm_aB3dE5fG7h', ['npm_aB3dE5fG7h']],
  ['secrets.yaml', 'db:\n  password: "open sesame"\n  name: warehouse', ['open sesame']],
  ['credentials.json', '{"type":"service_account","client_secret":"abcd-efgh"}', ['abcd-efgh']],
  ['.netrc', 'machine example.org login me password opensesame', ['opensesame']],
  [
    'a.pem',
    '-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkq9w0B+/AQ==\n-----END PRIVATE KEY-----',
    ['MIIEvQIBADANBgkq9w0B+/AQ=='],
  ],
  ['a.pem', '-----BEGIN CERTIFICATE-----\nMIIEvQIBADANBgkq9w0B+/AQ==\n-----END CERTIFICATE-----', []],
])('the secrets of %s with %j', (name, text, values) => {
  expect([...new Set(secretValuesIn(text, name))]).toEqual(values);
});

test('among many folders, a new file is found at once near a call, and soon anywhere', async () => {
  const root = scratchFolder(Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`p${index}/a`, ''])));
  const finder = new SecretFinder([root]);
  expect(finder.changedFiles([])).toEqual([]);
  writeFiles(root, { 'p150/.env': '', 'p200/deep/.env': '' });
  expect(finder.changedFiles([{ kind: 'read', path: join(root, 'p150/a') }])).toContain(join(root, 'p150/.env'));
  await expect.poll(() => finder.changedFiles([]), { timeout: 20_000 }).toContain(join(root, 'p200/deep/.env'));
});

test('a token file that appears in a folder of settings is found at once', () => {
  const root = scratchFolder({ '.vscode/settings.json': '{}' });
  const finder = new SecretFinder([root]);
  expect(finder.changedFiles([])).toEqual([]);
  writeFiles(root, { '.vscode/mcp.json': '{}', '.git/config': '' });
  expect(finder.changedFiles([]).sort()).toEqual([join(root, '.git/config'), join(root, '.vscode/mcp.json')]);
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
