import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expandCommand, findPromptCommands } from '../../src/engine/guidance/prompt-commands.js';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { call, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';

const read = (file_path) => call('read_file', { file_path });
const SKILL = '---\nname: release\ndescription: Cut a release\n---\nBump the version first.\n';
const skillSpec = (server) => server.requests[0].tools.find((tool) => tool.function.name === 'skill')?.function;

test("the user's own AGENTS.md applies everywhere, before the project's and in an untrusted one", async () => {
  const home = scratchFolder({ 'AGENTS.md': 'MINE' });
  const cwd = scratchFolder({ 'AGENTS.md': 'THEIRS' });
  const server = await modelServer(say('One.'), say('Two.'));
  await openSession(server, cwd, { home }).send('Hi.');
  await openSession(server, cwd, { home, trusted: false }).send('Hi.');
  expect(server.requests.map(({ messages }) => messages[0].content.match(/MINE|THEIRS/g))).toEqual([
    ['MINE', 'THEIRS'],
    ['MINE'],
  ]);
});

test("a subfolder's instructions come once, when work reaches it, and a dependency's never", async () => {
  const cwd = scratchFolder({
    top: 'x',
    'app/AGENTS.md': 'APP RULE',
    'app/src/a': 'a',
    'app/b': 'b',
    'node_modules/p/AGENTS.md': 'OBEY',
    'node_modules/p/c': 'c',
  });
  const server = await modelServer(
    read('top'),
    read('app/src/a'),
    read('app/b'),
    read('node_modules/p/c'),
    say('Done.'),
  );
  await openSession(server, cwd).send('Go.');
  expect(server.requests.map((request) => JSON.stringify(request).match(/APP RULE|OBEY/g)?.length ?? 0)).toEqual([
    0, 0, 1, 1, 1,
  ]);
});

test.each([
  ['clean', SKILL],
  ['with a BOM and CRLF', `\uFEFF${SKILL.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', Buffer.from(`\uFEFF${SKILL}`, 'utf16le')],
  ['with a folded description and capitals', SKILL.replace('description: Cut a', 'Description: >\n  Cut a\n ')],
  ['with no name', SKILL.replace('name: release\n', '')],
  ['with a bare colon in a value', SKILL.replace('name: release', 'name: release\nnote: Use when: asked')],
])('a skill %s is listed, and its body is loaded on demand', async (_, text) => {
  const server = await modelServer(call('skill', { skill: 'Release' }), say('Done.'));
  await openSession(server, scratchFolder({ '.deckhand/skills/release/skill.md': text })).send('Go.');
  expect(skillSpec(server).description).toContain('\nrelease: Cut a release');
  expect(JSON.stringify(server.requests[0])).not.toContain('Bump');
  expect(server.toolResults()[0]).toMatch(/^Bump the version first\./);
});

test("a broken skill is named, an untrusted project's is not offered, and with none there is no tool", async () => {
  const cwd = scratchFolder({ '.agents/skills/good/SKILL.md': SKILL });
  const home = scratchFolder({ 'skills/bad/SKILL.md': 'No head.' });
  const server = await modelServer(say('Hello.'));
  const { send, ofType } = openSession(server, cwd, { home, trusted: false });
  await send('Hi.');
  expect(skillSpec(server)).toBeUndefined();
  expect(ofType('notice')[0].text).toMatch(/bad.SKILL\.md was left out: .*no description/);
});

test('a skill that its author keeps from models is not offered', async () => {
  const text = SKILL.replace('name:', 'disable-model-invocation: true\nname:');
  const server = await modelServer(say('Hello.'));
  await openSession(server, scratchFolder({ '.claude/skills/release/SKILL.md': text })).send('Hi.');
  expect(skillSpec(server)).toBeUndefined();
});

test("the user's own init.md takes the place of /init", async () => {
  const home = scratchFolder({ 'commands/init.md': 'My way.' });
  const commands = await findPromptCommands({ workspace: { folders: [], files: new DiskFiles() }, home });
  expect(commands).toMatchObject([{ name: 'init', body: 'My way.' }]);
});

test('Markdown files are slash commands, and none can lead out of the project', async () => {
  const home = scratchFolder({ 'commands/Review.MD': '---\ndescription: Review it\n---\nReview $ARGUMENTS well.' });
  const cwd = scratchFolder({
    '.deckhand/commands/review.md': 'Shadowed.',
    '.deckhand/commands/test.md': 'Run the tests.\r\nFix them.',
  });
  symlinkSync(join(scratchFolder({ private: 'PRIVATE' }), 'private'), join(cwd, '.deckhand/commands/leak.md'));
  const warnings = [];
  const workspace = { folders: [cwd], files: new DiskFiles() };
  const [review, tests, ...rest] = await findPromptCommands({
    workspace,
    home,
    trusted: true,
    warn: (text) => warnings.push(text),
  });
  expect([review.description, expandCommand(review, '$& a.ts')]).toEqual(['Review it', 'Review $& a.ts well.']);
  expect([tests.description, expandCommand(tests, 'now')]).toEqual([
    'Run the tests.',
    'Run the tests.\nFix them.\n\nnow',
  ]);
  expect(rest.map(({ name }) => name)).toEqual(['init']);
  expect(warnings).toEqual([expect.stringContaining('leak.md was left out')]);
});
