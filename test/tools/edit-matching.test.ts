import { describe, expect, test } from 'vitest';
import { refuseElision } from '../../src/tools/editing/elision.js';
import { checkNotebook } from '../../src/tools/editing/notebook.js';
import { replaceText } from '../../src/tools/editing/replace-text.js';

const edit = (text, oldText, newText, all = false) => replaceText(text, { oldText, newText, all }).text;

test.each([
  ['mixed line ends', 'a\r\nb\r\nc\n', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\nc\n'],
  ['mixed line ends within the match', 'a\r\nb\nc\r\nd\n', 'a\nb\nc\nd', 'A\nb\nc\nD', 'A\r\nb\nc\r\nD\n'],
  ['a match that starts at a CRLF', 'a\r\nb\r\n', '\nb', '\nc', 'a\r\nc\r\n'],
  ['CRLF from the model', 'a\nb\n', 'a\r\nb', 'a\r\nx\r\nb', 'a\nx\nb\n'],
  ['CR line ends', 'a\rb\r', 'a\nb', 'a\nx\nb', 'a\rx\rb\r'],
  ['replacement patterns', 'x\n', 'x', "$$ $& $'", "$$ $& $'\n"],
  ['no final newline', 'a\nb', 'b', 'c', 'a\nc'],
  ['a final newline that the model assumed', 'b1\nb', 'b\n', 'c\n', 'b1\nc'],
  ['spaces for a tab', 'all:\n\techo hi\n', '    echo hi', '    echo ho\n    ls', 'all:\n\techo ho\n\tls\n'],
  ['two spaces for a tab', '{\n\ta\n}', '  a', '  if\n    a', '{\n\tif\n\t\ta\n}'],
  ['tabs for spaces', 'if:\n  a\n', 'if:\n\ta\n', 'if:\n\tif:\n\t\ta\n', 'if:\n  if:\n    a\n'],
  [
    'a block moved to the margin',
    '\tif:\n\t\ta\n',
    'if:\n    a',
    'if:\n    a\nelse:\n    b',
    '\tif:\n\t\ta\n\telse:\n\t\tb\n',
  ],
  [
    'a first line without its indentation',
    '\t\ta\n\t\tb\n',
    'a\n        b',
    'A\n        b\n    c',
    '\t\tA\n\t\tb\n\tc\n',
  ],
  [
    'half the indentation',
    'a\n    b\n        c\n',
    'a\n  b\n    c',
    'a\n  b\n    c\n      d',
    'a\n    b\n        c\n            d\n',
  ],
  ['trailing spaces on kept lines', 'a  \n \nb\n', 'a\n\nb', 'a\n\nc', 'a  \n \nc\n'],
  ['a deleted line', 'a\n\tb\n\tc\n', '    b\n', '', 'a\n\tc\n'],
  ['a line end before the match', 'a\n\tb\n', '\n    b', '\n    c', 'a\n\tc\n'],
  ['typographic quotes', '“a”\nit’s 1\n', '"a"\nit\'s 1', '"a"\n2', '“a”\n2\n'],
  ['a no-break space', 'a\u00a0b\n1\n', 'a b\n1', 'a b\n2', 'a\u00a0b\n2\n'],
  ['an exact match beside a loose one', '\ta\n    a\n', '    a', '    b', '\ta\n    b\n'],
])('%s', (_, text, oldText, newText, expected) => {
  expect(edit(text, oldText, newText)).toBe(expected);
});

test('each of several replacements follows its own place', () => {
  expect(edit('\ta\r\n\tb\r\n  a\n  b\n', 'a\nb', 'a\nx\nb', true)).toBe('\ta\r\n\tx\r\n\tb\r\n  a\n  x\n  b\n');
  expect(edit('aaa', 'aa', 'b', true)).toBe('ba');
});

test.each([
  ['overlapping places', 'aaa', 'aa', 'occurs 2 times'],
  ['places that differ only in line ends', 'a\nb\na\r\nb\r\n', 'a\nb', 'occurs 2 times'],
  ['the places', 'one\nx\ntwo\nthree\nx\n', 'x', '[From line 1]\none\nx\ntwo\n[From line 4]\nthree\nx'],
  ['other nesting', 'if a:\n    b\nc\n', 'if a:\n    b\n    c', 'not found'],
  ['the nearest lines', 'a\nb\nc\nlet total = 1;\nd\ne\n', 'let total = 2;', '[From line 3]\nc\nlet total = 1;\nd'],
  ['too many places', 'a'.repeat(5e6), 'a'.repeat(2000), 'over 10000 times'],
  ['nothing alike', 'a\n', 'zebra', 'Read the file'],
])('a refusal: %s', (_, text, oldText, message) => {
  expect(() => edit(text, oldText, 'new')).toThrow(message);
});

test.each(['nbformat', 'metadata', 'cell metadata'])('a notebook cannot be made without its %s, or lose it', (key) => {
  const notebook = (missing) => {
    const cells = [{ cell_type: 'markdown', source: '', metadata: missing === 'cell metadata' ? undefined : {} }];
    return JSON.stringify({ nbformat: 4, metadata: {}, cells, [missing]: undefined });
  };
  const write = (before, after) => () => checkNotebook({ kind: 'write', path: '/a.ipynb', before, after });
  const [whole, broken] = [notebook(), notebook(key)];
  for (const before of [null, whole]) expect(write(before, broken)).toThrow('nbformat, metadata and cells');
  expect(write(null, whole)).not.toThrow();
  expect(write(broken, broken)).not.toThrow();
});

describe('placeholders', () => {
  const before = 'first();\nsecond();\nthird();\n';

  test.each([
    '// ... rest unchanged',
    '# ... existing code ...',
    '/* rest of the file remains the same */',
    '{/* ...other props... */}',
    '<!-- existing content here -->',
    '-- … same as before',
    '// (rest of code)',
    '// Rest of the function stays the same',
    '// ...',
    '... rest of the file ...',
  ])('%s cannot stand for code', (line) => {
    expect(() => refuseElision(before, `changed();\n  ${line}\n`)).toThrow('placeholder');
    expect(() => refuseElision(before, `${before}${line}\n`)).not.toThrow();
    expect(() => refuseElision(`${before}${line}\n`, `changed();\n${line}\n`)).not.toThrow();
  });

  test.each([
    '...rest,',
    '...',
    '// Loading...',
    '// The rest of the code assumes a sorted list.',
    '# Keep existing users',
  ])('%s is ordinary', (line) => {
    expect(() => refuseElision(before, `changed();\n${line}\n`)).not.toThrow();
  });
});
