import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SavedRuleStore } from '../../src/store/saved-rules.js';
import { SettingsFile } from '../../src/store/settings.js';
import { scratchFolder } from '../support/scratch.js';

test('the default profile may be named in another letter case', async () => {
  const profile = { baseUrl: 'http://localhost:8080/v1' };
  const text = JSON.stringify({ profiles: { Local: profile }, defaultProfile: 'local' });
  expect(await new SettingsFile(scratchFolder({ 'settings.json': text })).defaultProfile()).toEqual(profile);
});

test('a change that a repeated key would hide is refused, and the file stays as it is', async () => {
  const text = '{ "projects": {}, "projects": { "/shop": { "allow": ["ShellTool(rm)"] } } }';
  const settings = new SettingsFile(scratchFolder({ 'settings.json': text }));
  await expect(new SavedRuleStore(settings, '/shop').remove('ShellTool(rm)')).rejects.toThrow('stands twice');
  expect(readFileSync(settings.path, 'utf8')).toBe(text);
});

test.each([
  ['only a comment', '// Mine\n'],
  ['trailing commas', '// Mine\n{ "profiles": { "old": { "baseUrl": "http://localhost:1", }, }, }'],
  ['a BOM and CRLF', '\ufeff{\r\n\t// Mine\r\n\t"profiles": {}\r\n}\r\n'],
])('a profile is added to and removed from a file with %s', async (_, text) => {
  const settings = new SettingsFile(scratchFolder({ 'settings.json': text }));
  const before = await settings.read();
  await settings.update([['profiles', 'new'], { baseUrl: 'http://localhost:2', model: undefined }]);
  expect((await settings.read()).profiles.new).toEqual({ baseUrl: 'http://localhost:2' });
  await settings.update([['profiles', 'new'], undefined]);
  expect(await settings.read()).toEqual(before);
  expect(readFileSync(settings.path, 'utf8')).toContain('// Mine');
});
