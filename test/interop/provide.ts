// Installs the published Qwen Code SDK, and a Node that can run it, outside the project.
import { join } from 'node:path';
import { provideFromNpm, provideNode22 } from '../../scripts/provision/npm.js';
import { QWEN } from '../../scripts/provision/peers.js';

export async function provideQwen() {
  const folder = await provideFromNpm(QWEN, process.env);
  return { node: await provideNode22(process.env), sdk: join(folder, 'node_modules', QWEN.name) };
}
