import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, parse } from 'node:path';
import type { Figure, Suite } from './support/figure.js';

// It installs other agents.
const ONLY_BY_NAME = 'peers';

const suites = readdirSync(new URL('suites', import.meta.url)).map((file) => parse(file).name);
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !suites.includes(name));
if (unknown) {
  console.error(`There is no benchmark named "${unknown}". They are: ${suites.join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.version} on ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of wanted.length > 0 ? wanted : suites.filter((suite) => suite !== ONLY_BY_NAME)) {
  console.log(`\n${name}`);
  const figures = await measure(name);
  for (const figure of figures) console.log(lineOf(figure));
  if (figures.some(misses)) process.exitCode = 1;
}

async function measure(name: string): Promise<Figure[]> {
  const { run }: { run: Suite } = await import(`./suites/${name}.js`);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'deckhand-bench-')));
  try {
    return await run(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function misses({ value, atMost }: Figure): boolean {
  return atMost !== undefined && !(value <= atMost);
}

function lineOf(figure: Figure): string {
  const { name, value, atMost } = figure;
  const shown = value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 });
  const verdict = atMost === undefined ? '' : `  ${misses(figure) ? 'MISSES' : 'meets'} the target of ${atMost}`;
  return `  ${name.padEnd(64)}${shown.padStart(9)}${verdict}`;
}
