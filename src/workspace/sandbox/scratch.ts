import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Attendant } from './attendant.js';

/** The commands of a host that was killed may write for a moment longer. */
const SWEEPER = 'read -r _; rm -rf "$1" || { sleep 1; rm -rf "$1"; }';

/** A chat's folder for what its sandboxes need. It goes with the chat, however that ends. */
export class Scratch {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'deckhand-')));
  /** The one part that commands reach. */
  readonly temporary = join(this.folder, 'tmp');
  readonly #sweeper = new Attendant('/bin/sh', ['-c', SWEEPER, 'deckhand-sweeper', this.folder], {
    env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
  });

  constructor() {
    mkdirSync(this.temporary);
  }

  newFile(text: string): string {
    const path = join(this.folder, randomUUID());
    writeFileSync(path, text);
    return path;
  }

  remove(): Promise<void> {
    return this.#sweeper.dismiss();
  }
}
