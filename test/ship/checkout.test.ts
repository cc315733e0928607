import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.js';
import { copyCheckout, ROOT, run } from './support.js';

const read = (name) => readFileSync(join(ROOT, name), 'utf8');

test('the lockfile leaves the choice of registry to whoever installs', () => {
  expect(read('package-lock.json')).not.toContain('"resolved"');
});

test('no page installs Deckhand by a name, which in a registry would be a stranger’s', () => {
  const checkout = scratchFolder();
  copyCheckout(checkout);
  const byName = /\b(npx|bunx|(npm|pnpm|yarn|bun) (i|install|add|exec|dlx))( -[\w-]+)* deckhand(?![\w./-])/;
  const pages = readdirSync(checkout, { recursive: true }).filter((name) => name.endsWith('.md'));
  expect(pages).toContain('README.md');
  expect(pages.filter((name) => byName.test(read(name)))).toEqual([]);
});

test('an install in the checkout builds nothing', async () => {
  const checkout = scratchFolder({
    'package.json': JSON.stringify({ scripts: JSON.parse(read('package.json')).scripts }),
    'scripts/prepare.mjs': read('scripts/prepare.mjs'),
  });
  for (const command of ['install', 'ci']) await run(`npm ${command} --offline --no-audit`, checkout);
  expect(existsSync(join(checkout, 'dist'))).toBe(false);
});
