import * as z from 'zod';
import { harmless } from './other-arguments.js';
import { defineTool } from './tool.js';

const question = z.object({
  question: z.string().min(1),
  header: z.string().optional(),
  options: z
    .array(z.object({ label: z.string().min(1), description: z.string().optional() }))
    .min(2)
    .max(4),
  multiSelect: z.boolean().optional(),
});

/** For hosts where someone can answer. */
export const askUserQuestionTool = defineTool({
  name: 'ask_user_question',
  description: 'Ask the user to choose, when the task cannot be done well without their decision.',
  kind: 'act',
  aliases: ['AskUserQuestion', 'AskUserQuestionTool'],
  mainAgentOnly: true,
  label: { icon: 'comment-discussion', verb: 'Ask', argument: 'question', wording: 'words' },
  schema: z.object({ questions: z.array(question).min(1).max(4) }),
  otherArguments: { multiple: 'multiSelect', metadata: harmless },
  async prepare({ questions }) {
    return {
      subject: questions.map(({ header, question }) => header ?? question).join(', '),
      effects: [{ kind: 'questions', questions }],
      async run({ approval }) {
        const answers = questions.map((_, index) => approval?.answers?.[index] ?? '');
        const text = questions.map(({ question }, index) => `${question}\nAnswer: ${answers[index] || '(none given)'}`);
        return { text: text.join('\n'), detail: { kind: 'questions', questions, answers } };
      },
    };
  },
});
