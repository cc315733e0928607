import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, statSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout } from 'node:timers/promises';

/** Before each new try. A try that got further starts this list again, as gigabytes may be cut many times. */
const PAUSES_MS = [200, 2000];
const REFUSALS = [401, 403, 404, 410, 451];

/** The server will not give this file, so trying again is of no use. */
export class Refused extends Error {}

export interface Download {
  url: string;
  path: string;
  /** With a checksum, a download that was cut short goes on from where it stopped. */
  sha256?: string;
  onProgress?(bytes: number): void;
}

async function fetchRest({ url, onProgress }: Download, partial: string, kept: number): Promise<void> {
  const response = await fetch(url, { headers: kept > 0 ? { range: `bytes=${kept}-` } : {} });
  if (!response.ok || !response.body) {
    await response.body?.cancel();
    if (response.status === 416 && kept > 0) return;
    const Failure = REFUSALS.includes(response.status) ? Refused : Error;
    throw new Failure(`${new URL(url).host} answered ${response.status}`);
  }
  const { body } = response;
  const resumed = response.status === 206;
  let bytes = resumed ? kept : 0;
  await pipeline(
    async function* () {
      for await (const chunk of body) {
        yield chunk;
        bytes += chunk.length;
        onProgress?.(bytes);
      }
    },
    createWriteStream(partial, { flags: resumed ? 'a' : 'w' }),
  );
}

async function fetchWhole(file: Download, partial: string): Promise<void> {
  let furthest = 0;
  for (let failures = 0; ; failures++) {
    const kept = file.sha256 && existsSync(partial) ? statSync(partial).size : 0;
    if (kept > furthest) failures = 0;
    furthest = Math.max(furthest, kept);
    try {
      return await fetchRest(file, partial, kept);
    } catch (error) {
      if (error instanceof Refused) throw error;
      const { message, cause } = error as Error;
      const reason = (cause instanceof Error && cause.message) || message;
      if (failures === PAUSES_MS.length) throw new Error(`Could not download ${file.url}: ${reason}.`);
      await setTimeout(PAUSES_MS[failures]);
    }
  }
}

async function checksum(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}

/** The file appears at `path` only once it is whole. */
export async function download(file: Download): Promise<void> {
  if (existsSync(file.path)) return;
  const partial = `${file.path}.part`;
  await mkdir(dirname(partial), { recursive: true });
  await fetchWhole(file, partial);
  if (file.sha256 && (await checksum(partial)) !== file.sha256) {
    await rm(partial);
    throw new Error(`${file.url} did not match its checksum, and was discarded.`);
  }
  await rename(partial, file.path);
}
