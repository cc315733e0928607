// Compiling takes most of the time in which the chat opens. Node's own compile cache is missing from Node 20, and can
// only be turned on for the whole extension host, which is not ours.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

// By then the functions that open the chat have run, and so are compiled too.
const SAVE_AFTER_MS = 3000;
const SEAL_BYTES = 32;

/** Loads a CommonJS bundle, and keeps its compiled code beside it for the next window. */
export async function loadWithCodeCache(path: string): Promise<unknown> {
  const cachePath = `${path}.cache`;
  const [source, cache] = await Promise.all([readFile(path), readFile(cachePath).catch(() => Buffer.alloc(0))]);
  // V8 refuses the code of another V8, but would run that of other source of the same length, or damaged code.
  const sealOf = (code: Buffer): Buffer => createHash('sha256').update(source).update(code).digest();
  const code = cache.subarray(SEAL_BYTES);
  const cachedData = sealOf(code).equals(cache.subarray(0, SEAL_BYTES)) ? code : undefined;

  const script = new Script(`(function (module, require, __dirname) {${source}\n})`, { filename: path, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, createRequire(path), dirname(path));

  const save = (): void => {
    const compiled = script.createCachedData();
    try {
      writeFileSync(cachePath, Buffer.concat([sealOf(compiled), compiled]));
    } catch {
      // A read-only installation does without.
    }
  };
  if (!cachedData || script.cachedDataRejected) setTimeout(save, SAVE_AFTER_MS).unref();
  return module.exports;
}
