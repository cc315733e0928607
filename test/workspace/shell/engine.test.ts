import { expect, test } from 'vitest';
import { call } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { runTask } from '../../support/task.js';
import { isRunning } from './support.js';

test('a model runs, reads and stops commands, and the rest end with the task', async () => {
  const { results } = await runTask(scratchFolder({ 'sub/a.txt': '' }), [
    call('run_shell_command', { command: 'ls; exit 2', directory: 'sub', description: 'List files' }),
    call('run_shell_command', { command: 'sleep 600', is_background: true }),
    call('background_command', { id: 2, stop: true }),
    call('run_shell_command', { command: 'sleep 600 & echo $!' }),
  ]);
  expect(results[0]).toContain('a.txt\n[Exit code 2.]');
  expect(results[1]).toContain('with id 2');
  expect(results[2]).toContain('Stopped');
  expect(isRunning(/^\d+/.exec(results[3])[0])).toBe(false);
});
