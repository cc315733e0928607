// A stdio server without an SDK, so that it can break the rules. Its argument is a JSON object of misdeeds.
import { spawn } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { rawReply } from './raw-reply.mjs';

const { pages, loops, noisy, waitsFor, pidFile, savesTo } = JSON.parse(process.argv[2] ?? '{}');
const lists = pages ?? [['reply', 'hang', 'crash', 'grow', 'cancelled', 'env', 'touch'].map((name) => ({ name }))];
const cancelled = [];
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\r\n`);
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });

if (pidFile) {
  const stubborn = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)';
  process.on('SIGTERM', () => {});
  writeFileSync(pidFile, `${process.pid} ${spawn(process.execPath, ['-e', stubborn], { stdio: 'inherit' }).pid}`);
}
while (waitsFor && !existsSync(waitsFor)) await sleep(20);

const tools = {
  reply: (result) => result,
  hang() {},
  crash() {
    process.stderr.write('out of cheese\n', () => process.exit(3));
  },
  grow() {
    lists[0].push({ name: 'added' });
    send({ method: 'notifications/tools/list_changed' });
    return text('grown');
  },
  cancelled: () => text(cancelled.length),
  env: ({ name }) => text(process.env[name]),
  touch({ path }) {
    writeFileSync(path, '');
    return text('touched');
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'unruly', version: '1' },
  }),
  'notifications/cancelled': ({ requestId }) => void cancelled.push(requestId),
  'tools/list'({ cursor = '0' }) {
    const next = (Number(cursor) + 1) % lists.length;
    return { tools: lists[cursor], nextCursor: next > 0 || loops ? String(next) : null };
  },
  'tools/call': ({ name, arguments: args }) => (tools[name] ?? (() => text(JSON.stringify([name, args]))))(args),
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (params?.name === 'raw') {
    process.stdout.write(`{"jsonrpc":"2.0","id":${id},${rawReply(line)}}\n`);
    continue;
  }
  if (noisy) {
    console.log('Listening…\n{"level":"info"}\n{broken');
    console.error('warning\n'.repeat(20_000));
  }
  const result = methods[method]?.(params);
  if (result) send({ id, result });
}
if (savesTo) writeFileSync(savesTo, await sleep(30, 'saved'));
