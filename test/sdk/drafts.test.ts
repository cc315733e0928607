import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project } from '../../src/app/project.js';
import { INIT, shellIn } from '../drafts/support.js';
import { modelServer, say } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { collect, startQuery } from '../support/task.js';
import { builtPackage } from './built.js';
import { textIn, write } from './support.js';

const { cli } = builtPackage();

test.each([
  ['in this process', {}],
  ['of an executable', { pathToQwenExecutable: cli }],
])('a closed query %s lists, commits, applies, undoes and discards its draft', async (_, options) => {
  const [cwd, home] = [scratchFolder({ kept: '' }), scratchFolder()];
  shellIn(cwd)(INIT);
  const alias = join(scratchFolder(), 'alias');
  symlinkSync(cwd, alias);
  const [a, b, guarded] = ['a', 'b', '.vscode/tasks.json'].map((name) => join(cwd, name));
  const server = await modelServer(write('a'), write('b'), write('.vscode/tasks.json'), say('Done.'));
  const session = startQuery(server, alias, { ...options, draft: true, env: { DECKHAND_HOME: home } });
  await collect(session);

  expect(await session.changes()).toEqual([guarded, a, b].map((path) => ({ path, kind: 'created' })));
  expect((await session.commit({ branch: 'b', message: 'm', paths: ['b'] })).committed).toEqual([b]);
  expect(await session.runOnBase('ls')).toEqual({ command: 'ls', exitCode: 0, output: 'kept' });
  await expect(session.apply(['a'])).rejects.toThrow('takes { paths } or nothing');
  expect(readdirSync(cwd)).toEqual(['.git', 'kept']);
  expect(await session.apply({ paths: [join(alias, 'a')] })).toEqual({ applied: [a], conflicts: [] });
  writeFileSync(b, 'mine');
  expect(await session.apply()).toMatchObject({ applied: [], conflicts: [b], held: [guarded] });
  expect([textIn(cwd, 'a'), (await session.undo()).restored, textIn(cwd, 'a')]).toEqual(['new\n', [a], undefined]);

  await session.discard();
  expect(await session.changes()).toEqual([]);
  await new Project(home, [cwd], true).deleteChat(session.getSessionId());
  expect(readdirSync(join(home, 'drafts'))).toEqual([]);
});

test('without the option, a draft’s methods say what they need', async () => {
  const session = startQuery(await modelServer(say('Done.')), scratchFolder());
  await collect(session);
  for (const method of ['changes', 'apply', 'discard'])
    await expect(session[method]()).rejects.toThrow('`draft` option');
});
