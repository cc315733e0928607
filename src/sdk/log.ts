import { type Log, type LogLevel, textLog } from '../app/log-line.js';
import type { QueryOptions } from './options.js';

/** Where log lines go. A library keeps off the process's stderr unless it is asked for a log. */
export function logWriter({ stderr, debug, logLevel }: QueryOptions): (line: string) => void {
  return (line) => {
    try {
      if (stderr) stderr(line);
      else if (debug || logLevel) process.stderr.write(`${line}\n`);
    } catch {
      // A fault in the caller's logging has nowhere to be logged, and is no reason to fail the session.
    }
  };
}

export function levelOf({ logLevel, debug }: QueryOptions): LogLevel {
  return logLevel ?? (debug ? 'debug' : 'error');
}

export function createLog(options: QueryOptions): Log {
  return textLog(levelOf(options), logWriter(options));
}
