import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

export interface OutputPipe {
  reader: Socket;
  /** A descriptor for the child, which the caller closes. */
  writer: number;
}

/** Linux's flag to hold a file without being its reader or writer. */
const O_PATH = 0o10000000;

/**
 * Real pipes for Linux. Node gives a child sockets, on which `echo x > /dev/stderr` fails there.
 * Making a pipe costs a process, so one that all writers have left is used again.
 */
export class OutputPipes {
  private readonly spare: number[] = [];
  private usable = process.platform === 'linux';

  /** Undefined where Node's own sockets must do. */
  async open(): Promise<OutputPipe | undefined> {
    if (!this.usable) return undefined;
    try {
      return this.connect(this.spare.pop() ?? (await makeNamelessPipe()));
    } catch {
      this.close();
      return undefined;
    }
  }

  close(): void {
    this.usable = false;
    for (const handle of this.spare.splice(0)) closeSync(handle);
  }

  private connect(handle: number): OutputPipe {
    const path = `/proc/self/fd/${handle}`;
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, constants.O_WRONLY);
    const reader = new Socket({ fd, readable: true, writable: false });
    reader.once('close', () => {
      if (this.usable && reader.readableEnded) this.spare.push(handle);
      else closeSync(handle);
    });
    return { reader, writer };
  }
}

async function makeNamelessPipe(): Promise<number> {
  const path = join(tmpdir(), `deckhand-${randomUUID()}`);
  await promisify(execFile)('/usr/bin/mkfifo', ['-m', '600', path]);
  try {
    return openSync(path, O_PATH);
  } finally {
    rmSync(path);
  }
}
