import { expect, test } from 'vitest';
import { treeOf } from '../checkpoints/support.js';
import { drafted, INIT, LINES } from './support.js';

const BRANCH = { branch: 'fix', message: 'Fix it' };

test('a commit holds the draft’s changes alone, and leaves the working tree, the index and HEAD', async () => {
  const files = {
    '.gitattributes': 'dos eol=crlf',
    'p/a': LINES,
    'p/dos': 'a\r\nb\r\n',
    'p/gone': '',
    'p/.gitignore': 'local',
  };
  const setUp = `${INIT} && sed -i s/five/staged/ p/a && git add p/a && echo mine > p/untracked`;
  const { draft, agent, user, top, at, names, reasonsOf, listed } = await drafted(files, { setUp, folder: 'p' });
  draft.noteEdited(at('local'));
  agent(
    'sed -i s/^one/ONE/ a; sed -i s/b/B/ dos; rm gone; echo 1 | tee -a untracked run local .env; chmod +x run; ln -s a link',
  );
  const outsideRefs = () => Object.entries(treeOf(top)).filter(([path]) => !/^\.git\/(objects|refs|logs)/.test(path));
  const before = outsideRefs();

  const result = await draft.commit(BRANCH);
  expect(outsideRefs()).toEqual(before);
  expect(names(result.withUncommitted)).toEqual(['untracked']);
  expect(reasonsOf(result)).toEqual(['.env may hold secrets', 'local is ignored by git']);
  expect(user('git log --format=%s fix; git show fix:p/a fix:p/dos')).toBe(
    `Fix it\nstart\n${LINES.replace('one', 'ONE')}a\nB\n`,
  );
  expect(user('git diff --summary main fix')).toBe(
    ' delete mode 100644 p/gone\n create mode 120000 p/link\n create mode 100755 p/run\n create mode 100644 p/untracked\n',
  );
  expect(await listed()).toHaveLength(8);
  await expect(draft.commit(BRANCH)).rejects.toThrow('The branch fix exists already');
  await expect(draft.commit({ ...BRANCH, branch: '--force' })).rejects.toThrow('not a valid name');
});

test.each([
  ['on the user’s newer commit where it fits', 'five', 'Fix it\nnewer\nstart\n'],
  ['on the draft’s start where it does not', 'one', 'Fix it\nstart\n'],
])('the branch starts %s', async (_, line, log) => {
  const { draft, agent, user } = await drafted({ a: LINES }, { setUp: INIT });
  agent('sed -i s/one/ONE/ a');
  user(`sed -i s/${line}/user/ a; git commit -qam newer`);
  expect((await draft.commit(BRANCH)).withUncommitted).toEqual([]);
  expect(user('git log --format=%s fix')).toBe(log);
});

test.each([
  [':', 'is in no git repository'],
  [
    `${INIT} && echo 'a filter=crypt' > .git/info/attributes && git config filter.crypt.clean rev`,
    'a needs git\'s filter "crypt"',
  ],
])('a commit that cannot be right is refused', async (setUp, refusal) => {
  const { draft, agent } = await drafted({ a: LINES }, { setUp });
  agent('echo secret >> a');
  await expect(draft.commit(BRANCH)).rejects.toThrow(refusal);
});

test.each([
  'git config core.autocrlf input',
  'git config core.autocrlf true',
  "echo '* text=auto' > .git/info/attributes",
])('a commit has the line ends that git would give it, after %s', async (setting) => {
  const setUp = `${INIT} && ${setting} && rm lf && git checkout -q lf`;
  const { draft, agent, user } = await drafted({ crlf: 'a\r\nb\r\n', lf: 'a\nb\n' }, { setUp });
  agent('sed -i s/b/B/ crlf lf; git commit -qam git');
  await draft.commit(BRANCH);
  expect(user('git show fix:crlf fix:lf')).toBe(agent('git show HEAD:crlf HEAD:lf'));
});
