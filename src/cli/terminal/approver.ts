import { oneAtATime } from '../../app/approvers.js';
import type { Allowed, ApprovalRequest, Approver, FileRequest, Reviewer, Verdict } from '../../protocol/approval.js';
import type { Question } from '../../protocol/details.js';
import { oneLine } from '../../protocol/visible-text.js';
import { inertText } from '../stdio.js';
import { describeEffect, quote } from './describe-effect.js';
import { askLine } from './keyboard.js';

type Ask = (prompt: string) => Promise<string | undefined>;

interface Choice {
  /** Typed whole, or by its first letter. */
  word: string;
  meaning: string;
  verdict: Allowed;
}

const PLAN_CHOICES: Choice[] = [
  { word: 'yes', meaning: 'carry it out, and ask before each change', verdict: { allow: true, mode: 'default' } },
  { word: 'edits', meaning: 'carry it out, and edit files unasked', verdict: { allow: true, mode: 'auto-edit' } },
];

/** One queue for both kinds of question, as they share the keyboard. */
export function terminalApprover(root: string): Approver & Reviewer {
  return oneAtATime<ApprovalRequest | FileRequest>((request, signal) => {
    const ask: Ask = (prompt) => askLine(prompt, signal);
    const effects = 'change' in request ? [request.change] : request.effects;
    show(`\n${effects.map((effect) => describeEffect(effect, root, process.stderr.hasColors())).join('\n')}`);
    const dialogue = effects.find((effect) => effect.kind === 'plan' || effect.kind === 'questions');
    if (dialogue?.kind === 'questions') return answerQuestions(dialogue.questions, ask);
    if (dialogue) return choose(PLAN_CHOICES, ask);
    show(oneLine(request.reason));
    return choose(choicesFor(request), ask);
  });
}

function choicesFor({ rules }: ApprovalRequest | FileRequest): Choice[] {
  const always: Choice = {
    word: 'always',
    meaning: `always allow ${oneLine(rules.join(', '))} in this project`,
    verdict: { allow: true, remember: 'always' },
  };
  return [
    { word: 'yes', meaning: 'allow once', verdict: { allow: true } },
    { word: 'session', meaning: 'allow for this session', verdict: { allow: true, remember: 'session' } },
    ...(rules.length > 0 ? [always] : []),
  ];
}

/** No answer is the default, so a stray Enter does nothing. */
async function choose(choices: Choice[], ask: Ask): Promise<Verdict> {
  for (const { word, meaning } of choices) show(`  ${word[0]}  ${meaning}`);
  show('  n  deny. Words after the n go to the model');
  const prompt = `Allow? [${choices.map(({ word }) => word[0]).join('/')}/n] `;
  for (;;) {
    const answer = (await ask(prompt))?.trim() ?? 'n';
    const denial = /^no?(?:[\s,.:]+(.*))?$/i.exec(answer);
    if (denial) return { allow: false, reason: denial[1] || undefined };
    const choice = choices.find(({ word }) => [word, word[0]].includes(answer.toLowerCase()));
    if (choice) return choice.verdict;
  }
}

async function answerQuestions(questions: Question[], ask: Ask): Promise<Verdict> {
  const answers: string[] = [];
  for (const { question, options, multiSelect } of questions) {
    const listed = options.map(
      ({ label, description }, index) => `  ${index + 1}  ${label}${description ? `: ${description}` : ''}`,
    );
    show(quote(inertText([question, ...listed].join('\n'))));
    let answer: string | undefined = '';
    while (answer === '') answer = (await ask(`${multiSelect ? 'Numbers' : 'A number'}, or your own words: `))?.trim();
    if (answer === undefined) return { allow: false, reason: 'The user gave no answer.' };
    const picked = answer.split(/[\s,]+/).map((number) => options[Number(number) - 1]?.label);
    answers.push(picked.includes(undefined) ? answer : picked.join(', '));
  }
  return { allow: true, answers };
}

function show(text: string): void {
  process.stderr.write(`${text}\n`);
}
