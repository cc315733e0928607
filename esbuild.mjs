import { rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import { extension, panel } from './scripts/build/extension.mjs';
import { library } from './scripts/build/library.mjs';
import { thirdPartyNotices } from './scripts/build/notices.mjs';
import { PARSER_PACKAGE } from './scripts/build/shared.mjs';
import { vendor } from './scripts/build/vendor.mjs';

const bundles = { library, sdkServer: vendor, extension, panel };
const wanted = process.argv.slice(2);
if (wanted.length > 0) {
  await Promise.all(wanted.map((name) => build(bundles[name])));
} else {
  await rm('dist', { recursive: true, force: true });
  const results = await Promise.all(Object.values(bundles).map((bundle) => build(bundle)));
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  await writeFile('dist/THIRD-PARTY-NOTICES.txt', thirdPartyNotices([...inputs, PARSER_PACKAGE]));
}
