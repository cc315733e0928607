import { onTestFinished } from 'vitest';
import { openChat } from '../../src/app/open-chat.js';
import { Project } from '../../src/app/project.js';
import { connectModel } from '../../src/models/connect.js';
import { KEY } from './model-server.js';
import { scratchFolder } from './scratch.js';

/** A chat with the test as its host. Each list of requests lands in `asked`, with an `answer` on each request. */
export function openSession(server, cwd, options = {}) {
  const { mode = 'default', home = scratchFolder(), trusted = true, model, moreTools, onEvent, ...more } = options;
  const events = [];
  const asked = [];
  const models = {};
  const session = openChat({
    project: new Project(home, [cwd].flat(), trusted),
    models: {
      get:
        model ?? ((name = 'scripted') => (models[name] ??= connectModel({ baseUrl: server.url, apiKey: KEY }, name))),
      commandEnv: options.env ?? process.env,
    },
    settings: { mode },
    checkpoints: false,
    answersQuestions: () => false,
    tools: async () => moreTools?.(session) ?? [],
    approver(requests) {
      const list = [];
      asked.push(list);
      return requests.map((request) => new Promise((answer) => list.push({ ...request, answer })));
    },
    ...more,
  });
  session.on('event', onEvent ?? ((event) => events.push(event)));
  onTestFinished(() => session.close());
  const ofType = (type) => events.filter((event) => event.type === type);
  const { journal, id } = session;
  return { session, journal, events, asked, home, id, ofType, send: (text) => session.prompt({ text }) };
}
