// node esbuild.mjs [--debug] [bundle…]. With no names it empties dist/ and builds all. --debug adds source maps.
import { rm, writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { extension, panel } from './scripts/build/extension.mjs';
import { library } from './scripts/build/library.mjs';
import { thirdPartyNotices } from './scripts/build/notices.mjs';
import { vendor } from './scripts/build/vendor.mjs';

const bundles = { library, vendor, extension, panel };
const { values, positionals } = parseArgs({ options: { debug: { type: 'boolean' } }, allowPositionals: true });
const names = positionals.length > 0 ? positionals : Object.keys(bundles);
const unknown = names.find((name) => !Object.hasOwn(bundles, name));
if (unknown) throw new Error(`There is no bundle "${unknown}". There are: ${Object.keys(bundles).join(', ')}.`);

if (positionals.length === 0) await rm('dist', { recursive: true, force: true });
const debugging = values.debug ? { sourcemap: true, minify: false } : {};
const results = await Promise.all(names.map((name) => build({ ...bundles[name], ...debugging })));
await writeFile('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices(results.map(({ metafile }) => metafile)));
