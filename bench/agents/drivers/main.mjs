// The process that is measured. It is plain JavaScript, as a TypeScript loader would count toward its start.
import { clock } from './clock.mjs';

const { driver, library, prompts, options } = JSON.parse(process.argv[2]);
const [{ runSession }, exports] = await Promise.all([import(`./${driver}.mjs`), library && import(library)]);
const sessions = [];
for (const prompt of prompts) {
  const session = { startedAt: clock(), streamed: 0 };
  await runSession(exports, prompt, options, (text) => {
    session.streamed += text.length;
    session.lastTextAt = clock();
  });
  sessions.push(session);
}
process.send({ sessions, peakKib: peakKib() }, () => process.exit());

/** On Linux, `maxRSS` starts at that of the parent. */
function peakKib() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  return Number(/VmHWM:\s*(\d+)/.exec(process.getBuiltinModule('fs').readFileSync('/proc/self/status', 'utf8'))[1]);
}
