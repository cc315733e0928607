import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { fileDiff } from '../../../src/changes/file-diff.js';
import { replaceText } from '../../../src/tools/editing/replace-text.js';
import { rewrite } from '../../../src/tools/editing/rewrite.js';
import { DiskFiles } from '../../../src/workspace/files/disk-files.js';
import { ExcerptBuilder, excerptOf } from '../../../src/workspace/files/excerpt.js';
import { scratchFolder } from '../../support/scratch.js';

const runs = { seed: 20, numRuns: 300 };
const textOf = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 30, size: 'max' });
const prose = textOf('a', 'b', ' ', '\t', '\n', '\r\n', '$&', 'é', '“', 'я', '日本', '🙂');
const lines = textOf('a', 'b', 'c\n', '\n', '\r\n');
const toLf = (text) => text.replaceAll('\r\n', '\n');

const encodings = [
  ...['utf-8', 'windows-1252', 'windows-1251', 'shift_jis', 'gb18030', 'big5', 'euc-kr'].map((name) => [
    name,
    false,
    1,
  ]),
  ['utf-8', true, 1],
  ['utf-16le', true, 2],
  ['utf-16be', true, 2],
];

test('an edit changes no other byte, whatever the encoding, line ends and invalid sequences', async () => {
  const path = join(scratchFolder(), 'a.txt');
  const junk = fc.array(fc.constantFrom(0x81, 0x87, 0x90, 0xa0, 0xc3, 0xd8, 0xdc, 0xe2, 0xed, 0xf0), { maxLength: 4 });
  const pieces = fc.array(fc.tuple(prose, junk), { minLength: 2, maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...encodings), pieces, async ([name, addBOM, width], parts) => {
    const fileWith = (marker) =>
      Buffer.concat([
        iconv.encode('#', name, { addBOM }),
        ...parts.flatMap(([text, bytes], index) => [
          iconv.encode(`${index > 0 ? `    ${marker} ` : ''}${text}`, name),
          Buffer.from(bytes.slice(bytes.length % width)),
        ]),
      ]);
    writeFileSync(path, fileWith('n=1'));
    const files = new DiskFiles();
    const { text } = replaceText(await files.read(path), { oldText: 'n=1', newText: 'm=22', all: true });
    await files.write(path, text);
    expect(readFileSync(path)).toEqual(fileWith('m=22'));
    expect(await files.read(path)).toBe(text);
  });
  await fc.assert(property, runs);
});

test('a replacement is literal but for line ends, and the text around it stays', () => {
  const property = fc.property(prose, prose, prose, prose, (head, old, newText, tail) => {
    const { text } = replaceText(`${head}<${old}>${tail}`, { oldText: `<${toLf(old)}>`, newText, all: false });
    expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
    expect(toLf(text)).toBe(toLf(head + newText + tail));
  });
  fc.assert(property, runs);
});

test('writing back what was read changes nothing, and a CRLF file stays one', () => {
  const property = fc.property(lines, lines, (before, content) => {
    expect(rewrite(before, toLf(before))).toBe(before);
    const toCrlf = (text) => toLf(text).replaceAll('\n', '\r\n');
    expect(rewrite(toCrlf(`${before}\n`), content)).toBe(toCrlf(content));
  });
  fc.assert(property, runs);
});

test('excerpts add up to the text, however it arrives', () => {
  const property = fc.property(lines, fc.integer({ min: 1, max: 5 }), fc.nat(40), (rest, limit, cut) => {
    const text = `first\n${rest}`;
    const read = [];
    for (let ending = 'more'; ending === 'more'; ) {
      const range = { offset: read.length, limit, maxChars: 40 };
      const builder = new ExcerptBuilder(range);
      if (builder.add(text.slice(0, cut + 1))) builder.add(text.slice(cut + 1));
      const excerpt = builder.finish();
      expect(excerpt).toEqual(excerptOf(text, range));
      read.push(...excerpt.lines);
      ending = excerpt.ending;
    }
    expect(read.join('\n')).toBe(toLf(text).replace(/\n$/, ''));
  });
  fc.assert(property, runs);
});

test("a diff's hunks turn the old lines into the new", () => {
  const linesOf = (text) =>
    toLf(text)
      .match(/[^\n]*\n|[^\n]+/g)
      ?.map((line) => line.replace('\n', '')) ?? [];
  const property = fc.property(lines, lines, lines, lines, (head, old, fresh, tail) => {
    const [before, after] = [head + old + tail, head + fresh + tail];
    const result = linesOf(before);
    for (const hunk of fileDiff([], { kind: 'write', path: '/a', before, after }).hunks) {
      const side = (sign) => hunk.lines.filter((line) => ` ${sign}`.includes(line[0])).map((line) => line.slice(1));
      expect(linesOf(before).slice(hunk.oldStart - 1, hunk.oldStart - 1 + side('-').length)).toEqual(side('-'));
      result.splice(hunk.newStart - 1, side('-').length, ...side('+'));
    }
    expect(result).toEqual(linesOf(after));
  });
  fc.assert(property, runs);
});
