import { defineConfig } from 'vitest/config';
import { EDITOR_TESTS } from '../../vitest.config.js';

// Of code-server, whose minor version is VS Code's: the oldest that package.json allows, and the newest.
const VERSIONS = ['4.100.3', '4.151.0'];

export default defineConfig({
  test: {
    projects: VERSIONS.map((version) => ({
      test: {
        ...EDITOR_TESTS,
        name: version,
        include: ['test/e2e/{main-job,workspaces}.test.ts'],
        env: { DECKHAND_CODE_SERVER_VERSION: version },
      },
    })),
  },
});
