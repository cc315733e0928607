// Free of the test runner, so that child processes and benchmarks can use it too.
import { openChat } from '../../src/app/open-chat.js';
import { Project } from '../../src/app/project.js';
import { connectModel } from '../../src/models/connect.js';

export function openSession({ url, key, home, folders, files, tools = [], env, onEvent = () => {}, ...options }) {
  const model = connectModel({ baseUrl: url, apiKey: key }, 'scripted');
  return openChat({
    project: new Project(home, folders, false),
    models: { get: async () => model, commandEnv: { ...process.env, ...env } },
    workspace: { files },
    settings: { mode: 'yolo' },
    approver: (requests) => requests.map(async () => ({ allow: true })),
    tools: async () => tools,
    ...options,
  }).on('event', onEvent);
}
