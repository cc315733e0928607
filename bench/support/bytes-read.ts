import { readFileSync } from 'node:fs';

/** How many bytes this process reads during `work`, as the kernel counts them. It needs Linux. */
export async function bytesRead(work: () => unknown): Promise<number> {
  const count = (): number => Number(/^rchar: (\d+)/m.exec(readFileSync('/proc/self/io', 'utf8'))?.[1]);
  const before = count();
  await work();
  return count() - before;
}
