// Builds the library for `npm pack` and for an install from a git URL, where npm runs no script but `prepare`.
import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';

// npm also runs it after each install in a checkout. Only for a package that it fetches does it name the source.
const isCheckoutInstall = ['ci', 'install'].includes(process.env.npm_command) && !process.env.npm_package_resolved;

if (!isCheckoutInstall) {
  // The package is all of dist/, so it must hold nothing of the extension or of an earlier build.
  rmSync('dist', { recursive: true, force: true });
  execSync('node esbuild.mjs library vendor && tsc -p tsconfig.types.json', { stdio: 'inherit' });
}
