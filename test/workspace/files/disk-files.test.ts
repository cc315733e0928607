import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DiskFiles } from '../../../src/workspace/files/disk-files.js';
import { scratchFolder } from '../../support/scratch.js';

const posix = process.platform !== 'win32';
const range = { offset: 0, limit: 2000, maxChars: 1000 };
const latin1 = (text) => Buffer.from(text, 'latin1');
const fileWith = (content) => join(scratchFolder({ 'a.txt': content }), 'a.txt');

describe('encodings', () => {
  test.each([
    ['utf-8', true, 'café 🙂'],
    ['utf-16le', true, 'café 🙂'],
    ['utf-16be', true, 'café 🙂'],
    ['utf-32le', true, 'café 🙂'],
    ['windows-1252', false, 'café'],
    ['windows-1252', false, 'price = "“5 €” – net"'],
    ...['año=1', '25°C', 'naïve = 1', '“hi” – x', '# © Acme', 'Ação à côté'].map((line) => [
      'windows-1252',
      false,
      line,
    ]),
    ['windows-1251', false, '// привет мир, это тест'],
    ['gbk', false, '// 你好世界，这是一个测试'],
    ['shift_jis', false, '// これは日本語のコメントです。設定を読み込みます。'],
  ])('%s (BOM: %s) is read and written back: %s', async (encoding, addBOM, line) => {
    const path = fileWith(iconv.encode(`${line}\nn=1\n`, encoding, { addBOM }));
    const files = new DiskFiles();
    expect(await files.read(path)).toBe(`${line}\nn=1\n`);
    await files.write(path, `${line}\nn=2 ${line}\n`);
    expect(fs.readFileSync(path)).toEqual(Buffer.from(iconv.encode(`${line}\nn=2 ${line}\n`, encoding, { addBOM })));
  });

  test.each([
    [latin1('caf\xe9\n'), 'café →\n', /windows-1252, cannot hold "→"/],
    ['a\n', 'a\ud83d\n', /cannot hold "\\ud83d"/],
    ['a\n', 'a\0\n', /NUL/],
    [latin1('\xef\xbb\xbfa\xffb\xfec'), 'A\ufffdC', /not valid UTF-8/],
  ])('text that the file cannot hold is refused (%#)', async (content, text, cause) => {
    const path = fileWith(content);
    await expect(new DiskFiles().checkWrite(path, text)).rejects.toThrow(cause);
    await expect(new DiskFiles().write(path, text)).rejects.toThrow(cause);
    expect(fs.readFileSync(path)).toEqual(Buffer.from(content));
  });

  test('a short file with a stray byte is not taken for UTF-16', async () => {
    expect(await new DiskFiles().read(fileWith(latin1('#    n=1 \n\x81')))).toContain('n=1');
  });

  test('UTF-8 with a stray byte is still UTF-8, and keeps that byte', async () => {
    const [files, path] = [new DiskFiles(), fileWith(latin1('caf\xc3\xa9 \xff n=1'))];
    expect(await files.read(path)).toBe('café \ufffd n=1');
    await files.write(path, 'café \ufffd n=→');
    expect(fs.readFileSync(path)).toEqual(latin1('caf\xc3\xa9 \xff n=\xe2\x86\x92'));
  });

  test('an accent at the end of a very long line is read', async () => {
    const path = fileWith(latin1(`${'word '.repeat(3_000_000)}caf\xe9`));
    expect((await new DiskFiles().read(path)).slice(-4)).toBe('café');
  });

  test('a file keeps its encoding through a write that leaves only ASCII', async () => {
    const [files, path] = [new DiskFiles(), fileWith(latin1('caf\xe9\n'))];
    await files.write(path, 'cafe\n');
    await files.write(path, 'café\n');
    expect(fs.readFileSync(path)).toEqual(latin1('caf\xe9\n'));
  });
});

describe.runIf(posix)('a write', () => {
  test('keeps the mode, and leaves nothing behind', async () => {
    const path = fileWith('old');
    fs.chmodSync(path, 0o2751);
    const { mode } = fs.statSync(path);
    await new DiskFiles().write(path, 'new');
    expect(fs.statSync(path).mode).toBe(mode);
    expect(fs.readdirSync(join(path, '..'))).toEqual(['a.txt']);
  });

  test.runIf(process.getuid?.() === 0)('keeps the owner', async () => {
    const path = fileWith('old');
    fs.chownSync(path, 1234, 5678);
    await new DiskFiles().write(path, 'new');
    expect(fs.statSync(path)).toMatchObject({ uid: 1234, gid: 5678 });
  });

  test.each(['s', 'much longer'])('can reach every hard link: %s', async (text) => {
    const path = fileWith('old');
    fs.linkSync(path, `${path}.link`);
    await new DiskFiles('follow').write(path, text);
    expect(fs.readFileSync(`${path}.link`, 'utf8')).toBe(text);
  });

  test('is refused for a read-only file, below a file, and through a link that appeared later', async () => {
    const [files, path] = [new DiskFiles(), fileWith('old')];
    fs.symlinkSync(path, `${path}.link`);
    await expect(files.write(`${path}.link`, 'new')).rejects.toThrow('not a regular file');
    await expect(files.checkWrite(join(path, 'b/c'), 'new')).rejects.toThrow('not a directory');
    fs.chmodSync(path, 0o444);
    await expect(files.write(path, 'new')).rejects.toThrow('read-only');
    expect(fs.readFileSync(path, 'utf8')).toBe('old');
  });

  const writer = (body) => [
    '--import=tsx',
    '--input-type=module',
    '-e',
    `import { DiskFiles } from './src/workspace/files/disk-files.ts';
     const write = (text) => new DiskFiles('follow').write(process.argv[1], text); ${body}`,
  ];

  test.each([1, 2])('that runs out of room leaves the old content (%i names)', (names) => {
    const path = fileWith('old');
    if (names === 2) fs.linkSync(path, `${path}.link`);
    const args = [...writer(`await write('x'.repeat(8e6)).catch((error) => console.log(error.message))`), path];
    const { stdout } = spawnSync('sh', ['-c', 'ulimit -f 2000; exec "$@"', 'sh', process.execPath, ...args]);
    expect(String(stdout)).toBe(`Cannot write ${path}: file too large.\n`);
    expect(fs.readFileSync(path, 'utf8')).toBe('old');
    expect(fs.readdirSync(join(path, '..'))).toHaveLength(names);
  });

  test('that is killed leaves one version, whole', async () => {
    const path = fileWith('a'.repeat(8e6));
    const watcher = fs.watch(join(path, '..'));
    const child = spawn(process.execPath, [...writer(`await write('b'.repeat(8e6))`), path]);
    onTestFinished(() => watcher.close());
    watcher.once('change', () => child.kill('SIGKILL'));
    const [code, signal] = await once(child, 'exit');
    expect(signal ?? code).toBeOneOf(['SIGKILL', 0]);
    const text = fs.readFileSync(path, 'utf8');
    expect(text === 'a'.repeat(8e6) || text === 'b'.repeat(8e6)).toBe(true);
  });
});

describe.runIf(posix)('realPath', () => {
  test('follows links to places that do not exist yet', async () => {
    const folder = scratchFolder({ 'real/a': '' });
    fs.symlinkSync('real', join(folder, 'link'));
    fs.symlinkSync('link/new/file', join(folder, 'dangling'));
    expect(await new DiskFiles().realPath(join(folder, 'dangling'))).toBe(join(folder, 'real/new/file'));
  });

  test.each(['loop', 'missing/../loop'])('refuses a circle of links: %s', async (target) => {
    const path = join(scratchFolder(), 'loop');
    fs.symlinkSync(target, path);
    await expect(new DiskFiles().realPath(path)).rejects.toThrow('links');
  });
});

describe('readLines', () => {
  test('streams a file that is too large to read whole', async () => {
    const path = fileWith(`${'é€🙂 line\r\n'.repeat(100_000)}last\n`);
    fs.truncateSync(path, 30e6);
    const files = new DiskFiles();
    await expect(files.read(path)).rejects.toThrow('20 MB');
    const { lines, ending } = await files.readLines(path, { offset: 1, limit: 100_000, maxChars: 2e6 });
    expect([lines.length, [...new Set(lines)], ending]).toEqual([100_000, ['é€🙂 line', 'last'], 'more']);
    expect(await files.readLines(path, { ...range, offset: 100_001 })).toMatchObject({ ending: 'clipped' });
    expect(await files.readLines(path, { ...range, offset: 1e9 })).toEqual({
      offset: 100_002,
      lines: [],
      ending: 'end',
    });
    await expect(files.readLines(path, range, AbortSignal.abort())).rejects.toThrow('aborted');
  });

  test.runIf(posix)('refuses a FIFO without opening it', async () => {
    const path = join(scratchFolder(), 'pipe');
    execFileSync('mkfifo', [path]);
    const files = new DiskFiles();
    for (const attempt of [() => files.readLines(path, range), () => files.read(path), () => files.write(path, 'x')]) {
      await expect(attempt()).rejects.toThrow('not a regular file');
    }
  });
});
