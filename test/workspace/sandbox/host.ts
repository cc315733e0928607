// Starts a confined server in the folder that it is given, prints its address, and waits to be killed.

import { homedir } from 'node:os';
import { join } from 'node:path';
import { Permissions } from '../../../src/permissions/permissions.js';
import { Shell } from '../../../src/workspace/shell/shell.js';

const root = process.argv[2];
const shell = new Shell({ env: process.env, outputFolder: homedir() });
const serve = `node -e 'http.createServer((_, response) => response.end("served")).listen(0)'`;
const command = await shell.start(serve, root, {
  confinement: new Permissions(
    { folders: [root], shell },
    { mode: 'yolo', dataFolder: join(homedir(), '.deckhand') },
  ).confinement(),
});
const print = () => command.sandboxed.servers.takeNew().map(({ url }) => console.log(url));
shell.onNewServer = print;
await shell.findServers([command]);
print();
setTimeout(() => {}, 60_000);
