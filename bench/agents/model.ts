import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { clock } from './drivers/clock.mjs';

export interface Call {
  name: string;
  arguments: object;
}

/** What the model does in one session: a call in each round, then its answer in these pieces. */
export interface Script {
  prompt: string;
  calls: Call[];
  answer: string[];
}

export interface Round {
  requestBytes: number;
  /** The system prompt and the tools, in the first round alone. */
  preamble?: string;
  /** The result of the round before. */
  result: string;
  askedAt: number;
  answeredAt: number;
}

export interface InstantModel {
  url: string;
  /** For each script, the rounds that were played. */
  sessions: Round[][];
  close(): void;
}

type Content = string | { text: string }[];

interface Request {
  tools?: unknown[];
  messages: { role: string; content: Content }[];
}

/** A chat-completions server that answers at once, so that all of the time between requests is the agent's. */
export async function instantModel(scripts: Script[], beforeAnswer: () => void): Promise<InstantModel> {
  const sessions = scripts.map((script) => ({ script, replies: repliesOf(script), rounds: [] as Round[] }));
  const server = createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
    const bytes = await buffer(request);
    const askedAt = clock();
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const { tools, messages }: Request = JSON.parse(bytes.toString());
    const results = messages.filter(({ role }) => role === 'tool');
    const session = sessions.find(
      ({ script, rounds }) => tools?.length && bytes.includes(script.prompt) && rounds.length === results.length,
    );
    if (session && results.length === session.script.calls.length) beforeAnswer();
    const result = textOf(results.at(-1)?.content);
    const preamble = results.length === 0 ? textOf(messages[0]?.content) + JSON.stringify(tools) : undefined;
    session?.rounds.push({ requestBytes: bytes.length, preamble, result, askedAt, answeredAt: clock() });
    // Some agents make requests of their own, as for memory. Any answer will do for those.
    const reply = session?.replies[results.length] ?? streamOf([{ content: '{}' }], 'stop');
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(reply);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    sessions: sessions.map(({ rounds }) => rounds),
    close: () => server.close().closeAllConnections(),
  };
}

function textOf(content: Content = ''): string {
  return typeof content === 'string' ? content : content.map(({ text }) => text).join('');
}

function repliesOf({ calls, answer }: Script): Buffer[] {
  const toolReplies = calls.map(({ name, arguments: input }, round) => {
    const call = {
      index: 0,
      id: `round${round}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    };
    return streamOf([{ tool_calls: [call] }], 'tool_calls');
  });
  const pieces = answer.map((content) => ({ content }));
  return [...toolReplies, streamOf(pieces, 'stop')];
}

function streamOf(deltas: object[], reason: string): Buffer {
  const choices = [...deltas.map((delta) => ({ delta, finish_reason: null })), { delta: {}, finish_reason: reason }];
  const events = choices.map((choice) =>
    JSON.stringify({
      id: 'reply',
      object: 'chat.completion.chunk',
      model: 'instant',
      choices: [{ index: 0, ...choice }],
    }),
  );
  return Buffer.from([...events, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
}
