import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { chooseModel, choosePinned, pinOf } from '../../src/models/choice.js';
import { ANTHROPIC_URL, normalizeBaseUrl, OPENAI_URL } from '../../src/models/endpoint.js';
import { PRESETS, presetAddress } from '../../src/models/presets.js';
import { profileNameFor, withoutProfileKeys } from '../../src/models/profiles.js';
import { SettingsFile } from '../../src/store/settings.js';
import { scratchFolder } from '../support/scratch.js';

const [A, B, C] = ['a', 'b', 'c'].map((name) => `https://${name}.example/v1`);
const profiles = {
  Work: { baseUrl: A, model: 'big', effort: 'low', keyVariable: 'WORK_KEY' },
  home: { baseUrl: B, model: 'small' },
};
const SAVED = { profiles, defaultProfile: 'home' };
const NONE = { profiles: {} };
const VARIABLES = { OPENAI_BASE_URL: C, OPENAI_API_KEY: 'c-key', OPENAI_MODEL: 'named' };

function chosen(wishes, saved, env) {
  const choice = chooseModel(wishes, saved, env);
  return choice && [choice.endpoint.baseUrl, choice.model, choice.endpoint.apiKey];
}

test.each([
  ['nothing', {}, NONE, {}, undefined],
  ['the three variables', {}, SAVED, VARIABLES, [C, 'named', 'c-key']],
  ['the default profile', {}, SAVED, {}, [B, 'small', undefined]],
  ['the default profile before a lone key', {}, SAVED, { OPENAI_API_KEY: 'k' }, [B, 'small', undefined]],
  [
    'a lone key of the given format',
    { format: 'openai-chat' },
    SAVED,
    { OPENAI_API_KEY: 'k' },
    [OPENAI_URL, undefined, 'k'],
  ],
  ['a lone key', { model: 'm' }, NONE, { ANTHROPIC_API_KEY: 'k' }, [ANTHROPIC_URL, 'm', 'k']],
  [
    'the vendor whose model is named',
    {},
    SAVED,
    { OPENAI_API_KEY: 'o', ANTHROPIC_API_KEY: 'a', ANTHROPIC_MODEL: 'm' },
    [ANTHROPIC_URL, 'm', 'a'],
  ],
  ['a named profile, in any case', { profile: 'work' }, SAVED, { ...VARIABLES, WORK_KEY: 'w' }, [A, 'big', 'w']],
  ['another model at a profile', { profile: 'home', model: 'm' }, SAVED, {}, [B, 'm', undefined]],
  ['an address before all', { baseUrl: `${B}/`, profile: 'Work' }, SAVED, VARIABLES, [B, 'named', undefined]],
])('chooses %s', (_, wishes, saved, env, expected) => {
  expect(chosen(wishes, saved, env)).toEqual(expected);
});

test.each([
  ['its own address, however written', 'HTTPS://C.example:443/v1/chat/completions', VARIABLES, 'c-key'],
  ["OpenAI's, if no other is named", OPENAI_URL, { OPENAI_API_KEY: 'k' }, 'k'],
  ["not OpenAI's, if another is named", OPENAI_URL, VARIABLES, undefined],
  ['not the same host without TLS', C.replace('https', 'http'), VARIABLES, undefined],
  ['not another path', `${C}/other`, VARIABLES, undefined],
  ["not another vendor's", ANTHROPIC_URL, { OPENAI_API_KEY: 'k' }, undefined],
  ["not from a profile to another's", C, { WORK_KEY: 'w' }, undefined],
])('a key goes to its endpoint: %s', (_, baseUrl, env, key) => {
  expect(chosen({ baseUrl }, SAVED, env)[2]).toBe(key);
  expect(chosen({ profile: 'p' }, { profiles: { ...profiles, p: { baseUrl } } }, env)[2]).toBe(key);
});

test('a profile that does not exist is an error, not a reason to use another endpoint', () => {
  for (const profile of ['typo', 'constructor'])
    expect(() => chooseModel({ profile }, SAVED, VARIABLES)).toThrow(`"${profile}". Choose one of: Work, home.`);
});

test('a new profile takes the place of none at another address or format', () => {
  expect(profileNameFor(profiles, 'New', { baseUrl: `${A}/` })).toBe('Work');
  expect(profileNameFor(profiles, 'work', { baseUrl: C })).toBe('work 2');
  expect(profileNameFor(profiles, 'Work', { baseUrl: A, format: 'anthropic' })).toBe('Work 2');
});

test("commands get no profile's key variable", () => {
  expect(withoutProfileKeys({ WORK_KEY: 'w', Work_Key: 'w', PATH: 'p' }, profiles)).toEqual({ PATH: 'p' });
});

test("the presets' addresses are used as they stand, and Azure's gets its path", () => {
  for (const { baseUrl, example } of PRESETS) if (!example) expect(normalizeBaseUrl(baseUrl)).toBe(baseUrl);
  const azure = PRESETS.find(({ byDeployment }) => byDeployment);
  const dated = 'https://r.example/openai/deployments/d?api-version=1';
  expect(presetAddress(azure, ' https://r.example/ ')).toBe('https://r.example/openai/v1');
  expect(presetAddress(azure, dated)).toBe(dated);
});

describe('settings.json', () => {
  const fileWith = (profile) =>
    new SettingsFile(
      scratchFolder({ 'settings.json': JSON.stringify({ profiles: { p: { baseUrl: A, ...profile } } }) }),
    );

  test.each([
    [{ apiKey: 'sk-secret' }, 'Name the variable that holds it'],
    [{ keyVariable: 'sk-secret' }, 'not the key'],
    [{ modle: 'm' }, 'modle'],
    [{ format: 'gemini' }, 'openai-responses'],
    [{ models: { m: { prices: { input: 1 } } } }, 'prices.output'],
  ])('refuses %j', async (profile, advice) => {
    const { message } = await fileWith(profile)
      .read()
      .catch((error) => error);
    expect(message).toContain(advice);
    expect(message).not.toContain('sk-secret');
  });

  test('is read again only once it has changed', async () => {
    const file = fileWith({});
    expect(await file.recent()).toBe(await file.recent());
    writeFileSync(file.path, '{}');
    expect((await file.recent()).profiles).toEqual({});
  });
});

test("a chat's stored address gets the environment's key only while the environment names that address", () => {
  const none = { profiles: {} };
  const env = { OPENAI_BASE_URL: 'http://one.test/v1', OPENAI_API_KEY: 'key-of-one', OPENAI_MODEL: 'first' };
  const stored = JSON.stringify(pinOf(chooseModel({}, none, env)));
  expect(stored).not.toContain('key-of-one');
  const later = (more) => choosePinned(JSON.parse(stored), none, { ...env, OPENAI_MODEL: 'second', ...more });
  expect(later({})).toMatchObject({ model: 'first', endpoint: { apiKey: 'key-of-one' } });
  expect(later({ OPENAI_BASE_URL: 'http://two.test/v1', OPENAI_API_KEY: 'key-of-two' })).toMatchObject({
    model: 'first',
    endpoint: { baseUrl: 'http://one.test/v1', apiKey: undefined },
  });
});
