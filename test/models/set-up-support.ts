import { createServer } from 'node:http';
import { call, chunk, DONE, say, stream } from '../support/model-server.js';
import { listenOnLoopback, sendJson } from '../support/scripted-server.js';

/** An address at which nothing listens. */
export async function deadAddress() {
  const { origin, close } = await listenOnLoopback(createServer());
  close();
  return `${origin}/v1`;
}

/** Like a server on the user's computer, it answers anyone. `keys` are those that it was sent. */
export async function startKeylessServer() {
  const keys = [];
  const server = createServer(({ method, headers }, response) => {
    if (headers.authorization) keys.push(headers.authorization);
    if (method === 'GET') sendJson(response, 200, { data: [{ id: 'tiny' }] });
    else stream(chunk({ content: 'From next door.' }, 'stop') + DONE)(response);
  });
  const { origin, close } = await listenOnLoopback(server);
  return { url: `${origin}/v1`, keys, close };
}

export const COUNTS = say('1 2 3', ' 4 5 6');
export const CALLS = [call('read_note', { name: 'harbour' }), say('At six.')];
export const recalls = (_, body) => say([...JSON.stringify(body).matchAll(/code is (\d+)/g)].map(([, n]) => n).join());
/** The replies of a model that passes the check. */
export const HEALTHY = [COUNTS, ...CALLS, recalls];
