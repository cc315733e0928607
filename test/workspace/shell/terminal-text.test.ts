import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TerminalText } from '../../../src/workspace/shell/terminal-text.js';

function shown(chunks) {
  let text = '';
  const terminal = new TerminalText((settled) => {
    text += settled;
  });
  for (const chunk of chunks) terminal.write(chunk);
  terminal.flush();
  return text;
}

test.each([
  ['colours', '\x1b[1;31mred\x1b[0m\x1b(B', 'red'],
  ['Windows line ends', 'a\r\nb\r\r\n', 'a\nb\n'],
  ['a progress line', '10%\r50%\r100%\n', '100%\n'],
  ['a shorter overwrite', 'abcdef\rXY', 'XYcdef'],
  ['an erased line', 'working\r\x1b[Kok\nbusy\x1b[2K\x1b[1Gdone', 'ok\ndone'],
  ['backspace and bell', 'a|\b/\b-\x07', 'a-'],
  ['redrawn rows', 'a 1\nb 1\n\x1b[2Aa 2\nb 2\n', 'a 2\nb 2\n'],
  ['erased rows', 'keep\nx\ny\n\x1b[2F\x1b[Jend', 'keep\nend'],
  ['a link and a title', '\x1b]0;title\x07\x1b]8;;https://example.com\x1b\\text\x1b]8;;\x1b\\', 'text'],
  ['a title that never ends', '\x1b]oops\nkept', 'oops\nkept'],
  ['a cleared screen', 'error\n\x1b[2J\x1b[H\x1b[?25lnext\tx', 'error\nnext\tx'],
])('%s, in one piece or many', (_name, output, expected) => {
  expect(shown([output])).toBe(expected);
  expect(shown([...output])).toBe(expected);
});

test('plain text passes unchanged, however it is split', () => {
  const run = fc.tuple(fc.constantFrom('a', 'é😀', '\n', 'line\n', '\t'), fc.nat(3000));
  const chunk = fc.array(run, { maxLength: 3 }).map((runs) => runs.map(([text, count]) => text.repeat(count)).join(''));
  const unchanged = fc.property(fc.array(chunk), (chunks) => shown(chunks) === chunks.join(''));
  fc.assert(unchanged, { seed: 1, numRuns: 200 });
});
