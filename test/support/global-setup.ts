import { findOnPath } from '../../scripts/provision/path.js';

/** Runs after the results, where it is seen. */
export function teardown() {
  if (process.platform !== 'linux' || process.env.CI || findOnPath(['bwrap'], process.env)) return;
  console.log('The tests of the sandbox and of the evaluation are skipped here. Install `bubblewrap` to run them.');
}
