import type { CheckResult, Finding } from './check-model.js';
import { count } from './trial.js';

export function findingLine({ step, status, text }: Finding): string {
  return `${status.padEnd(8)} ${step.padEnd(11)} ${text.replace(/\s+/g, ' ')}`;
}

export function firstFailure({ findings }: CheckResult): Finding | undefined {
  return findings.find(({ status }) => status === 'failed');
}

export function summaryLine(result: CheckResult): string {
  const { inputTokens, outputTokens, estimated } = result.usage;
  const warned = result.findings.some(({ status }) => status === 'warning');
  const verdict = firstFailure(result) ? 'The check failed.' : `The model is ready${warned ? ', with warnings' : ''}.`;
  const used = `${estimated ? 'about ' : ''}${count(inputTokens)} input and ${count(outputTokens)} output tokens`;
  return inputTokens > 0 ? `${verdict} The check used ${used}.` : verdict;
}
