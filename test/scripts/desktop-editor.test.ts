import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findDesktopEditor } from '../../scripts/start/desktop-editor.js';
import { scratchFolder } from '../support/scratch.js';
import { writeProgram } from './support.js';

describe.runIf(process.platform === 'linux')('desktop VS Code', () => {
  function find({ bin = 'bin', files = {}, env = {} }) {
    const folder = join(scratchFolder({ [`${bin}/other`]: '', ...files }), bin);
    writeProgram(folder, 'code', '');
    return findDesktopEditor({ PATH: folder, DISPLAY: ':0', ...env });
  }

  test('is used when it is on PATH', () => {
    expect(find({})).toMatch(/\/bin\/code$/);
  });

  test.each([
    ['with no display', { env: { DISPLAY: '' } }],
    ['under WSL', { env: { WSL_DISTRO_NAME: 'Ubuntu' } }],
    ['in a remote terminal', { bin: 'bin/remote-cli' }],
    ['in portable mode', { files: { 'data/argv.json': '{}' } }],
  ])('is passed over %s', (_, machine) => {
    expect(find(machine)).toBeUndefined();
  });
});
