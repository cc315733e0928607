import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expandCommand, findPromptCommands } from '../../src/engine/guidance/prompt-commands.js';
import { DiskFiles } from '../../src/workspace/files/disk-files.js';
import { call, modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { openSession } from '../support/session.js';
import { runTask } from '../support/task.js';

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
  const home = scratchFolder({ 'skills/bad/SKILL.md': '---\nname: bad\nNo end.' });
  const server = await modelServer(say('Hello.'));
  const { send, ofType } = openSession(server, cwd, { home, trusted: false });
  await send('Hi.');
  expect(skillSpec(server)).toBeUndefined();
  expect(ofType('notice')[0].text).toMatch(/bad.SKILL\.md was left out: .*between two lines of ---/);
});

test.each([
  ['description: Post to #releases', 'Post to #releases'],
  ['description: Covers two things:\n  CLI: the tool,\n  #2 the rest', 'Covers two things: CLI: the tool, #2 the rest'],
  ['description:\n  On the next line', 'On the next line'],
  ['description: Wrapped with\nno indent\n# A comment', 'Wrapped with no indent'],
  ['description: |-\n  One: a\n\n  # Two', 'One: a # Two'],
  ['description: "Say \\"hi\\"\n  twice" # why', 'Say "hi" twice'],
  ['description: "Use on "ship it""', 'Use on "ship it"'],
  ['description: "Ship it" starts it', '"Ship it" starts it'],
  ["description: 'It''s fine'", "It's fine"],
  ['description: [beta] `x` *y* @z', '[beta] `x` *y* @z'],
  ['description:Tight\nargument-hint: [a] [b]\nmetadata:\n\tdescription: other', 'Tight'],
  ['  name: release # short\n  description: Indented', 'Indented'],
  ['description: Tags.\nwhen_to_use: On request.\ndisable-model-invocation: No', 'Tags. On request.'],
  ['name: release', 'First line'],
])('the head %j is read as its author meant', async (head, description) => {
  const server = await modelServer(say('Hello.'));
  const cwd = scratchFolder({ '.agents/skills/release/SKILL.md': `---\n${head}\n---\n# First line\nMore.` });
  await openSession(server, cwd).send('Hi.');
  expect(skillSpec(server).description.split('\n').slice(1)).toEqual([`release: ${description}`]);
});

test.each(['true', 'yes', 'On', '"True"', 'true # it deploys'])(
  'with disable-model-invocation: %s, a skill is a command for the user alone',
  async (value) => {
    const text = SKILL.replace('name:', `disable-model-invocation: ${value}\nname:`);
    const cwd = scratchFolder({ '.claude/skills/release/SKILL.md': text });
    const server = await modelServer(say('Hello.'));
    const { send, home } = openSession(server, cwd);
    await send('Hi.');
    expect(skillSpec(server)).toBeUndefined();
    const workspace = { folders: [cwd], files: new DiskFiles() };
    const [command] = await findPromptCommands({ workspace, home, trusted: true });
    expect(command).toMatchObject({ name: 'release', body: expect.stringMatching(/^Bump/) });
  },
);

test("skills are found at any depth, and the library's caller learns of each that is left out", async () => {
  const cwd = scratchFolder({
    '.claude/skills/backend/migrations/Skill.md': 'Migrate.',
    '.claude/skills/backend/migrations/template/SKILL.md': 'Its own material.',
    '.claude/skills/web/migrations/SKILL.md': 'A namesake.',
    '.claude/skills/unsure/SKILL.md': SKILL.replace('name:', 'disable-model-invocation: maybe\nname:'),
  });
  symlinkSync('..', join(cwd, '.claude/skills/backend/loop'));
  symlinkSync('missing.md', join(cwd, 'AGENTS.md'));
  const { server, result } = await runTask(cwd, []);
  expect(skillSpec(server).description.split('\n').slice(1)).toEqual(['migrations: Migrate.']);
  expect(result.notices.toSorted()).toEqual([
    expect.stringMatching(/unsure.SKILL.md was left out: .*Write true or false/),
    expect.stringMatching(/web.migrations.SKILL.md was left out: .*same name/),
    expect.stringMatching(/^AGENTS.md was left out: .*does not exist/),
  ]);
});

test('a long AGENTS.md is sent, and of one past the limit both the caller and the model are told', async () => {
  const long = await runTask(scratchFolder({ 'AGENTS.md': `${'Rule. '.repeat(7500)}LAST` }), []);
  expect(long.server.requests[0].messages[0].content).toContain('LAST');
  expect(long.result.notices).toBeUndefined();
  const huge = await runTask(scratchFolder({ 'AGENTS.md': 'Rule. '.repeat(40_000) }), []);
  expect(huge.server.requests[0].messages[0].content).toContain('Search and read AGENTS.md');
  expect(huge.result.notices).toEqual(['AGENTS.md was left out: it is longer than 200,000 characters.']);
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
    '.deckhand/commands/undo.md': 'Taken.',
    '.deckhand/commands/Git/commit.md': 'Commit.',
    '.deckhand/commands/test.md': 'Run the tests.\r\nFix them.',
  });
  symlinkSync(join(scratchFolder({ private: 'PRIVATE' }), 'private'), join(cwd, '.deckhand/commands/leak.md'));
  const warnings = [];
  const workspace = { folders: [cwd], files: new DiskFiles() };
  const [review, tests, ...rest] = await findPromptCommands(
    {
      workspace,
      home,
      trusted: true,
      warn: (text) => warnings.push(text),
    },
    ['undo'],
  );
  expect([review.description, expandCommand(review, '$& a.ts')]).toEqual(['Review it', 'Review $& a.ts well.']);
  expect([tests.description, expandCommand(tests, 'now')]).toEqual([
    'Run the tests.',
    'Run the tests.\nFix them.\n\nnow',
  ]);
  expect(rest.map(({ name }) => name)).toEqual(['git:commit', 'init']);
  expect(warnings.map((text) => /(\w+)\.md was left out/.exec(text)[1])).toEqual(['leak', 'review', 'undo']);
});
