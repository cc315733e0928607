import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { DiskFiles } from '../../../src/workspace/files/disk-files.js';
import { charsetOf } from '../../../src/workspace/files/editorconfig.js';
import { scratchFolder } from '../../support/scratch.js';

const encode = (text, name, addBOM = false) => Buffer.from(iconv.encode(text, name, { addBOM }));
const fileWith = (content, charset) =>
  join(scratchFolder({ a: content, ...(charset && { '.editorconfig': `[*]\ncharset = ${charset}\n` }) }), 'a');
const append = async (path, text, files = new DiskFiles()) => files.write(path, (await files.read(path)) + text);

const SHORT = [
  ...['設定', '使用者', '中', '登入', '測試', '檢查輸入', '輕量'].map((word) => ['big5', word, '密碼']),
  ...['设置', '用户', '联通', '学习', '测试一下'].map((word) => ['gbk', word, '密码']),
  ['big5', '設定', '25°'],
  ['shift_jis', '設定', '日本語'],
  ['euc-kr', '설정', '암호'],
  ['windows-1251', 'да', 'нет'],
  ['windows-1250', 'zażółć', 'gęślą'],
];

test.each(SHORT)('%s with only "%s" takes "%s" once its charset is named', async (name, word, added) => {
  const [files, text] = [new DiskFiles(), `// ${word}\nn=1\n`];
  const path = fileWith(encode(text, name));
  await append(path, 'plain\n', files);
  await expect(append(path, added, files)).rejects.toThrow(/in doubt.*\.editorconfig/);
  expect(readFileSync(path)).toEqual(encode(`${text}plain\n`, name));
  writeFileSync(join(path, '../.editorconfig'), `[a]\ncharset=${name}`);
  await append(path, added, files);
  expect(readFileSync(path)).toEqual(encode(`${text}plain\n${added}`, name));
});

test.each([
  ['utf-8', 'да, çà', '密码'],
  ['windows-1252', 'café', 'à 5 €'],
  ['shift_jis', '// これは日本語のコメントです。設定を読み込みます。'.repeat(3), '暗号'],
  ['big5', '// 這是一個測試，我們在這裡讀取使用者的設定，如果沒有就不要用它。'.repeat(3), '密碼'],
  ['utf-16le', 'n=1 café\r\n', '密碼'],
  ['utf-16be', '名前,value\n', '🙂'],
])('%s with enough text takes new characters unasked', async (name, text, added) => {
  const path = fileWith(encode(text, name));
  expect(await append(path, added)).toBe(text + added);
  expect(readFileSync(path)).toEqual(encode(text + added, name));
});

test.each([
  ['latin1', 'plain', 'latin1'],
  ['latin1', '“quoted”', 'windows-1252'],
  ['latin1', 'déjà', 'utf-8'],
  ['utf-8', 'déjà', 'windows-1252'],
  ['utf-16le', 'plain', 'utf-8'],
  ['utf-16le', `${'密碼'.repeat(10)}\n`, 'utf-16le'],
  ['gbk', '学习', 'gbk'],
  ['unset', 'plain', 'utf-8'],
])('under charset = %s, "%s" saved as %s stays so', async (charset, text, name) => {
  const path = fileWith(encode(text, name), charset);
  expect(await append(path, 'é')).toBe(`${text}é`);
  expect(readFileSync(path)).toEqual(encode(`${text}é`, name));
});

test.each([
  ['latin1', encode('é', 'latin1')],
  ['UTF-8-BOM', encode('é', 'utf-8', true)],
  ['utf-16be', encode('é', 'utf-16be', true)],
  ['utf-8', encode('é', 'utf-8')],
])('a new file follows charset = %s', async (charset, bytes) => {
  const path = join(fileWith('', charset), '../new/b');
  expect(await new DiskFiles().write(path, 'é')).toBe('é');
  expect(readFileSync(path)).toEqual(bytes);
});

test('the nearest and last section of .editorconfig counts, up to a root', async () => {
  const folder = scratchFolder({
    '.editorconfig': '[*]\ncharset = above',
    'p/.editorconfig':
      '\ufeffroot = TRUE\r\n[*.{c,h}]\r\nCharset = Big5 ; old\r\n[/top.c]\r\ncharset=top\r\n[lib/**.c]\r\ncharset=lib\r\n# charset=no',
    'p/near/.editorconfig': '[*.h]\ncharset = near',
  });
  mkdirSync(join(folder, 'p/odd/.editorconfig'), { recursive: true });
  const names = ['a.txt', 'odd/a.c', 'top.c', 'x/top.c', 'lib/a.c', 'lib/x/a.c', 'near/a.h', 'near/a.c'];
  const charsets = await Promise.all(names.map((name) => charsetOf(join(folder, 'p', name))));
  expect(charsets).toEqual([undefined, 'big5', 'top', 'big5', 'lib', 'lib', 'near', 'big5']);
});

test.each(['7f454c46020101000000', '0100020003000400', '00000000', '610000'])('%s is binary', async (hex) => {
  await expect(new DiskFiles().read(fileWith(Buffer.from(hex, 'hex')))).rejects.toThrow('binary');
});
