import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call, say, together } from '../support/model-server.js';
import { scratchFolder } from '../support/scratch.js';
import { useWorkbench } from './support/workbench.js';

describe('trusted', () => {
  const bench = useWorkbench({ settings: { 'deckhand.permissionMode': 'auto-edit' } });

  test('every folder of a workspace is searched and edited, and its settings cannot widen the mode', async () => {
    const workspace = { folders: [{ path: 'one' }, { path: 'two' }], settings: { 'deckhand.permissionMode': 'yolo' } };
    bench.folder = scratchFolder({
      'one/a.txt': 'needle a',
      'two/b.txt': 'needle b',
      'both.code-workspace': JSON.stringify(workspace),
    });
    const edit = call('edit', { file_path: join(bench.folder, 'two/b.txt'), old_string: 'needle', new_string: 'pin' });
    bench.server.script(call('grep_search', { pattern: 'needle' }), edit, say('Done.'));
    await bench.editor.open(join(bench.folder, 'both.code-workspace'));
    await bench.openChat();
    await bench.ask('Go.');
    await bench.answered('Done.');
    expect(bench.server.toolResults()[0]).toMatch(/needle a.*needle b/s);
    expect(bench.read('two/b.txt')).toBe('pin b');
    expect(await bench.panel.getByLabel('Permission mode').inputValue()).toBe('auto-edit');
  });

  test('with no folder the chat works, and the tools say why they cannot', async () => {
    bench.server.script(
      together(call('read_file', { file_path: 'a' }), call('run_shell_command', { command: 'ls' })),
      say('Done.'),
    );
    await bench.editor.open();
    await bench.openChat();
    await bench.ask('Go.');
    await bench.answered('Done.');
    expect(bench.server.toolResults()).toEqual(Array(2).fill(expect.stringContaining('No folder is open')));
  });
});

describe('untrusted', () => {
  const bench = useWorkbench({ trusted: false, settings: { 'deckhand.permissionMode': 'yolo' } });

  test('Deckhand only reads, and takes nothing from the project', async () => {
    const steps = [
      call('read_file', { file_path: 'a' }),
      call('write_file', { file_path: 'b', content: 'x' }),
      call('run_shell_command', { command: 'ls' }),
    ];
    bench.server.script(together(...steps), say('Done.'));
    await bench.openChat({
      a: 'text',
      'AGENTS.md': 'OBEY',
      '.mcp.json': '{"mcpServers":{"x":{"command":"touch","args":["b"]}}}',
    });
    await bench.ask('Go.');
    await bench.answered('Done.');
    expect(bench.server.toolResults()).toEqual([
      'text',
      expect.stringContaining('Plan mode'),
      expect.stringContaining('is excluded'),
    ]);
    expect(JSON.stringify(bench.server.requests)).not.toContain('OBEY');
    expect([bench.exists('b'), await bench.panel.getByLabel('Permission mode').isDisabled()]).toEqual([false, true]);
  });
});
