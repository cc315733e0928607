import * as z from 'zod';
import { all, harmless } from './other-arguments.js';
import { defineTool } from './tool.js';

export const todoWriteTool = defineTool({
  name: 'todo_write',
  description: 'Show the user your to-do list for a task of several steps. Send the whole list each time it changes.',
  kind: 'act',
  aliases: ['TodoWrite', 'TodoWriteTool', 'TodoList'],
  mainAgentOnly: true,
  label: { icon: 'checklist', verb: 'To-do list', wording: 'words' },
  schema: z.object({
    todos: z.array(z.object({ content: z.string().min(1), status: z.enum(['pending', 'in_progress', 'completed']) })),
  }),
  otherArguments: all(harmless, 'id', 'activeForm', 'priority', 'blockedBy'),
  async prepare({ todos }) {
    const progress = `${todos.filter(({ status }) => status === 'completed').length} of ${todos.length} done`;
    return {
      subject: progress,
      effects: [],
      run: async () => ({ text: `To-do list saved: ${progress}.`, detail: { kind: 'todos', todos } }),
    };
  },
});
