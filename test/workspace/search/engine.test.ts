import { expect, test } from 'vitest';
import { call } from '../../support/model-server.js';
import { scratchFolder } from '../../support/scratch.js';
import { runTask } from '../../support/task.js';

test('a model searches unasked, but not in a secrets file', async () => {
  const steps = [
    call('glob', { pattern: '**/*.ts' }),
    call('grep_search', { pattern: 'PORT' }),
    call('grep_search', { pattern: 'PORT', path: '.env' }),
  ];
  const { results } = await runTask(scratchFolder({ 'src/a.ts': 'env.PORT', '.env': 'PORT=4711' }), steps, {});
  expect(results.slice(0, 2)).toEqual(['src/a.ts', 'src/a.ts\n1:env.PORT']);
  expect(results[2]).not.toContain('4711');
});
