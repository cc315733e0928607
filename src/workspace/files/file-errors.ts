import { getSystemErrorMap } from 'node:util';

/** Someone else's save came between the reading of a file and the write that was based on it. Nothing was written. */
export class ChangedMeanwhile extends Error {
  constructor(path: string) {
    super(`Not written: ${path} was changed meanwhile. Read it again.`);
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? '');
}

/** The system's words for an error. Undefined if it is not the system's. */
export function systemCause(error: unknown): string | undefined {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
}

/** Rewords the system's errors, which name calls and temporary files, to name the file and the cause. */
export async function explained<Result>(verb: string, path: string, action: () => Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    const cause = systemCause(error);
    throw cause === undefined ? error : new Error(`Cannot ${verb} ${path}: ${cause}.`, { cause: error });
  }
}
