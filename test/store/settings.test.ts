import { expect, test } from 'vitest';
import { SettingsFile } from '../../src/store/settings.js';
import { scratchFolder } from '../support/scratch.js';

test('the default profile may be named in another letter case', async () => {
  const profile = { baseUrl: 'http://localhost:8080/v1' };
  const text = JSON.stringify({ profiles: { Local: profile }, defaultProfile: 'local' });
  expect(await new SettingsFile(scratchFolder({ 'settings.json': text })).defaultProfile()).toEqual(profile);
});
