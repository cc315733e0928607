import { beforeEach, expect, test, vi } from 'vitest';
import { scratchFolder } from '../../support/scratch.js';
import { answer, scratchHome, scripted, spoken, startQuery, startSession, use } from './support.js';

beforeEach(() => void scratchHome());

test.each([
  ['other text', ['Working…'], 'The answer.', 'Working…\n\nThe answer.'],
  ['trimmed text', ['\n', 'The answer.', '\n'], 'The answer.', '\nThe answer.\n'],
])('a provider that returns %s than it streamed is taken at its return', async (_, pieces, content, shown) => {
  const provider = scripted((_, { onTextDelta }) => {
    for (const piece of pieces) onTextDelta(piece);
    return content;
  }, 'Next.');
  let deltas = '';
  const query = startQuery(provider, { onTextDelta: (delta) => (deltas += delta) });
  expect([await query('1'), deltas]).toEqual([content, shown]);
  await query('2');
  expect(spoken(provider.requests[1].messages)).toEqual(['1', content, '2']);
  expect(deltas).toBe(`${shown}Next.`);
});

test("a provider's own error for a full context starts a compaction", async () => {
  const overflow = () => Promise.reject(new Error("400 This model's maximum context length is 8192 tokens."));
  const provider = scripted('One.', overflow, 'The summary.', 'Two.');
  const query = startQuery(provider);
  await query('First.');
  expect(await query('Second.')).toBe('Two.');
  expect(spoken(provider.requests.at(-1).messages).join()).toMatch(/First\..*The summary\..*Second\./s);
});

test('a word that stands in for a key takes no other variable from commands', async () => {
  vi.stubEnv('TOOLS', '/opt/lm-studio/bin');
  const provider = scripted(use('run_shell_command', { command: 'printf %s "$TOOLS" | wc -c | tr -d " "' }), 'Done.');
  await startQuery(Object.assign(provider, { apiKey: 'lm-studio' }), { permissionMode: 'bypassPermissions' })('Go.');
  expect(provider.results()).toEqual(['18']);
});

test("a session's name comes back when it is resumed", async () => {
  const cwd = scratchFolder();
  const first = startSession(scripted('One.'), { cwd, sessionName: 'Given' });
  const resumed = () => startSession(scripted(), { cwd, resumeSessionId: first.getSessionId() });
  await answer(first, '1');
  expect(resumed().getName()).toBe('Given');
  first.setName('Changed');
  expect(resumed().getName()).toBe('Changed');
});
