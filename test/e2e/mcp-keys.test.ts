import { expect, test } from 'vitest';
import { KEY, say } from '../support/model-server.js';
import { writeFiles } from '../support/scratch.js';
import { useWorkbench } from './support/workbench.js';

const bench = useWorkbench({ env: () => ({ SHOP_LLM: KEY, SHOP_COPY: KEY, SHOP_OTHER: 'kept' }) });

test("with the panel never opened, an MCP server starts without the profile's key", async () => {
  const profiles = { shop: { baseUrl: bench.server.url, model: 'scripted', keyVariable: 'SHOP_LLM' } };
  writeFiles(bench.editor.home, { 'settings.json': JSON.stringify({ profiles, defaultProfile: 'shop' }) });
  bench.server.script(say('Done.'));
  const server = { command: 'sh', args: ['-c', 'env | grep SHOP_ > seen'] };
  await bench.open({ '.mcp.json': JSON.stringify({ mcpServers: { server } }) });
  await bench.editor.runCommand('Deckhand: Run Task');
  await bench.type('Run Task', 'Go.');
  await bench.answerModal('Allow');
  await expect.poll(() => bench.exists('seen') && bench.read('seen')).toBe('SHOP_OTHER=kept\n');
});
