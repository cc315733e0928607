import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { withDeadline } from '../deadline.js';
import { jsonLine, readLines } from '../json-line.js';
import type { Launch } from './executable.js';

const KILL_DELAY_MS = 5000;
const LAST_OUTPUT_MS = 1000;
const STDERR_TAIL_CHARS = 2000;

interface ChildOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  onLine(line: string): void;
  onStderr(line: string): void;
}

/** A spawned executable that reads and writes lines. */
export class ChildProcess {
  /** Resolves to how it ended, once its output has been read. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcessWithoutNullStreams;
  #stderrTail = '';

  constructor({ program, args }: Launch, { cwd, env, onLine, onStderr }: ChildOptions) {
    const child = spawn(program, args, { cwd, env, windowsHide: true });
    this.#child = child;
    // A broken pipe means that it has ended, which is told with its exit code.
    child.stdin.on('error', () => undefined);
    readLines(child.stdout, onLine);
    readLines(child.stderr, (line) => {
      this.#stderrTail = `${this.#stderrTail}\n${line}`.slice(-STDERR_TAIL_CHARS);
      onStderr(line);
    });
    this.ended = new Promise((resolve) => {
      let lastOutput: NodeJS.Timeout | undefined;
      child.on('error', (error) => resolve(`CLI process could not be started: ${error.message}`));
      child.on('exit', () => {
        // A process that it left behind may hold the pipes open.
        lastOutput = setTimeout(() => setImmediate(() => this.#pipes().map((pipe) => pipe.destroy())), LAST_OUTPUT_MS);
      });
      child.on('close', (code, signal) => {
        clearTimeout(lastOutput);
        resolve(
          `CLI process ${signal ? `was ended by signal ${signal}` : `exited with code ${code}`}${this.#stderrTail}`,
        );
      });
    });
  }

  write(line: object): void {
    if (this.#child.stdin.writable) this.#child.stdin.write(jsonLine(line));
  }

  /** Lets this process exit first. The child then finds its input at an end. */
  unref(): void {
    for (const handle of [this.#child, ...this.#pipes()]) handle.unref();
  }

  /** Ends its input and gives it `graceMs` to exit, before the signals. */
  async stop(graceMs: number): Promise<void> {
    for (const handle of [this.#child, ...this.#pipes()]) handle.ref();
    this.#child.stdin.end();
    if (graceMs > 0 && (await this.#endsWithin(graceMs))) return;
    this.#child.kill('SIGTERM');
    if (await this.#endsWithin(KILL_DELAY_MS)) return;
    this.#child.kill('SIGKILL');
    await this.ended;
  }

  #endsWithin(timeoutMs: number): Promise<boolean> {
    return withDeadline(() => this.ended, timeoutMs, 'The exit').then(
      () => true,
      () => false,
    );
  }

  #pipes(): Socket[] {
    const { stdin, stdout, stderr } = this.#child;
    return [stdin, stdout, stderr].filter((pipe) => !pipe.destroyed) as Socket[];
  }
}
