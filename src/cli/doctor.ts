import { CHECK_COST, checkModel, type Finding } from '../models/check/check-model.js';
import { findingLine, firstFailure, summaryLine } from '../models/check/report.js';
import { jsonLine } from '../sdk/json-line.js';
import { chooseEndpoint, keyHintFor } from './endpoint.js';
import { EXIT, whenStopped } from './exit.js';
import { parseFlags } from './flags.js';
import { print, tell } from './stdio.js';

const OPTIONS = ['profile', 'model', 'effort', 'auth-type', 'openai-base-url', 'openai-api-key', 'output-format'];
const USAGE = `"deckhand doctor" takes ${OPTIONS.map((name) => `--${name}`).join(', ')} (text or json).`;

/** Checks the model that a task would use. Resolves to 0 only if every step was tried and none failed. */
export async function doctor(args: string[]): Promise<number> {
  const { flags, words } = parseFlags(args);
  if (flags.help) {
    print(`${USAGE} It makes ${CHECK_COST}.`);
    return EXIT.done;
  }
  const format = flags['output-format'] ?? 'text';
  if (words.length > 0 || format === 'stream-json' || Object.keys(flags).some((name) => !OPTIONS.includes(name)))
    throw new Error(`${USAGE} If this is a task, put it in quotes.`);
  const { choice, models } = (await chooseEndpoint(flags))();
  const model = await models.get();
  const subject = { model, endpoint: choice?.endpoint, keyHint: keyHintFor(choice) };

  const controller = new AbortController();
  const stopped = whenStopped();
  const show = (finding: Finding): void => {
    if (format === 'text') print(findingLine(finding));
  };
  tell(`Checking ${model.id}: ${CHECK_COST}.`);
  const end = await Promise.race([checkModel(subject, show, controller.signal), stopped]);
  controller.abort();
  if (typeof end === 'number') return end;

  const ok = !firstFailure(end);
  if (format === 'text') print(summaryLine(end));
  else process.stdout.write(jsonLine({ ok, model: model.id, ...end }));
  return ok ? EXIT.done : EXIT.failed;
}
