import { getSystemErrorMap } from 'node:util';

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? '');
}

/** Rewords the system's errors, which name calls and temporary files, to name the file and the cause. */
export async function explained<Result>(verb: string, path: string, action: () => Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    const [, cause] = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0) ?? [];
    throw cause === undefined ? error : new Error(`Cannot ${verb} ${path}: ${cause}.`, { cause: error });
  }
}
