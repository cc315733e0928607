// What a model sees and writes, through the whole engine.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { runTask } from '../../support/task.js';

const latin1 = (text) => Buffer.from(text, 'latin1');
const read = (file_path) => call('read_file', { file_path });
const PNG = latin1('\x89PNG\r\n\x1a\n\0\0\0\rIHDR');

test.each([
  ['mixed line ends', 'a\r\nb\r\nc\n', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\nc\n'],
  ['a BOM', '\xef\xbb\xbfn=1\n', 'n=1', 'n=2', '\xef\xbb\xbfn=2\n'],
  ['UTF-16', '\xff\xfen\0=\x001\0\r\0\n\0', 'n=1', 'n=2\nx', '\xff\xfen\0=\x002\0\r\0\n\0x\0\r\0\n\0'],
  ['Windows-1252', 'n=1 caf\xe9', 'café', 'cafés €', 'n=1 caf\xe9s \x80'],
  ['dollar signs and no final line end', 'a\nb', 'b', "$$ $& $'", "a\n$$ $& $'"],
  ['a tab', 'all:\n\techo hi\n', '    echo hi', '    echo ho', 'all:\n\techo ho\n'],
  ['text that the encoding lacks', 'caf\xe9', 'café', '→', 'caf\xe9'],
])('an edit with %s leaves the right bytes', async (_, before, old_string, new_string, after) => {
  const root = scratchFolder({ a: latin1(before) });
  await runTask(root, [call('edit', { file_path: 'a', old_string, new_string })]);
  expect(readFileSync(join(root, 'a'), 'latin1')).toBe(after);
});

test('an image reaches the model as what its bytes say it is, unless it is too large', async () => {
  const root = scratchFolder({ 'a.JPG': PNG, 'big.png': Buffer.concat([PNG], 4 * 2 ** 20), 'pointer.png': 'oid 1' });
  const { server, results } = await runTask(root, ['a.JPG', 'big.png', 'pointer.png'].map(read));
  expect(JSON.stringify(server.requests.at(-1)).match(/data:image[^"]*/g)).toEqual([
    `data:image/png;base64,${PNG.toString('base64')}`,
  ]);
  expect(results.slice(1)).toEqual([expect.stringContaining('3.75 MB'), 'oid 1']);
});
