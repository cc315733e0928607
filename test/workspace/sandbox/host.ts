// Starts a confined command in the folder that it is given, and waits to be killed.

import { homedir } from 'node:os';
import { join } from 'node:path';
import { Permissions } from '../../../src/permissions/permissions.js';
import { Shell } from '../../../src/workspace/shell/shell.js';

const root = process.argv[2];
const shell = new Shell({ env: process.env, outputFolder: homedir() });
await shell.start('sleep 60', root, {
  confinement: new Permissions(
    { folders: [root], shell },
    { mode: 'yolo', dataFolder: join(homedir(), '.deckhand') },
  ).confinement(),
});
console.log('started');
setTimeout(() => {}, 60_000);
