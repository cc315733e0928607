import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The name, version and licence text of each package that one of these files belongs to. */
export function thirdPartyNotices(paths) {
  const folders = new Set(paths.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice|copying)/i.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8').trim());
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return `${['Deckhand includes these packages.', ...new Set(notices.sort())].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
