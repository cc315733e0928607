export const usage = { inputTokens: 12_400, cachedTokens: 8000, outputTokens: 320 };
export const start = { type: 'turn_start' };

export const user = (text = 'Fix it', id = undefined, more = {}) => ({ type: 'user', text, id, ...more });
export const call = (id, name = 'edit', input = {}) => ({ id, name, arguments: JSON.stringify(input) });
export const assistant = (text, calls = [], more = {}) => ({
  type: 'assistant',
  text,
  thinking: '',
  calls,
  usage,
  ...more,
});
export const delta = (text) => ({ type: 'text_delta', text });
export const running = (callId, subject = 'a.js') => ({ type: 'tool_start', callId, subject });
export const result = (callId, status = 'ok', more = {}) => ({
  type: 'tool_result',
  callId,
  status,
  text: status,
  subject: 'a.js',
  ...more,
});
export const end = (outcome = 'done', more = {}) => ({
  type: 'turn_end',
  outcome,
  rounds: 1,
  usage,
  durationMs: 4200,
  ...more,
});
export const within = (parentCallId, ...events) => events.map((event) => ({ ...event, parentCallId }));

export const fileDiff = (label) => ({
  path: `/project/${label}`,
  label,
  added: 1,
  removed: 1,
  omittedLines: 0,
  hunks: [{ oldStart: 1, newStart: 1, lines: [' function sum(a, b) {', '-  return a - b;', '+  return a + b;'] }],
});

export const wait = (callId, subject = 'a.js', detail = undefined) => ({
  type: 'approval_wait',
  callId,
  subject,
  reason: 'It changes a file.',
  ...(detail === undefined ? { files: [subject] } : { detail }),
});
export const waitingFile = (callId, label = 'a.js', place = 0) => ({
  id: `file-${callId}`,
  callIds: [callId],
  place,
  reason: 'It changes a file.',
  diff: fileDiff(label),
});

export const changed = (label, more = {}) => ({
  path: `/project/${label}`,
  label,
  change: 'changed',
  duringCommand: false,
  ...more,
});
export const checkpoint = (turn, files = [changed('a.js')], uncovered = []) => ({
  type: 'checkpoint',
  turn,
  files,
  omittedFiles: 0,
  uncovered,
});
export const undone = (turn, state = 'undone', conflicts = []) => ({
  type: 'undo',
  direction: state === 'standing' ? 'redo' : 'undo',
  turns: [{ turn, state }],
  restored: ['/project/a.js'],
  conflicts,
});
