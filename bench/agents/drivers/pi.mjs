export async function runSession({ createAgentSession }, prompt, _, onText) {
  const { OPENAI_MODEL: id, OPENAI_BASE_URL: baseUrl } = process.env;
  const free = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const endpoint = { provider: 'openai', api: 'openai-completions', baseUrl };
  const model = { ...endpoint, id, name: id, input: ['text'], cost: free, contextWindow: 1_000_000, maxTokens: 32_000 };
  const { session } = await createAgentSession({ model });
  session.subscribe(({ assistantMessageEvent: piece }) => piece?.type === 'text_delta' && onText(piece.delta));
  await session.prompt(prompt);
  session.dispose();
}
