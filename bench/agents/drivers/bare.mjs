// The least that an agent can do: fetch, and tools with no checks, no permissions and no journal.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const TOOLS = {
  read_file: ({ file_path }) => readFileSync(file_path, 'utf8'),
  edit({ file_path, old_string, new_string }) {
    writeFileSync(file_path, readFileSync(file_path, 'utf8').replace(old_string, new_string), { flush: true });
    return 'Changed.';
  },
  run_shell_command: ({ command }) => execFileSync('bash', ['-c', command]).toString(),
};

export async function runSession(_, prompt, __, onText) {
  const tools = Object.keys(TOOLS).map((name) => ({ type: 'function', function: { name } }));
  const messages = [{ role: 'user', content: prompt }];
  for (let call = await ask({ tools, messages }, onText); call; call = await ask({ tools, messages }, onText)) {
    const content = TOOLS[call.function.name](JSON.parse(call.function.arguments));
    messages.push({ role: 'assistant', tool_calls: [call] }, { role: 'tool', tool_call_id: call.id, content });
  }
}

/** Resolves to the call in the reply, if there is one. */
async function ask(request, onText) {
  const { body } = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({ ...request, stream: true }),
  });
  const decoder = new TextDecoder();
  let unfinished = '';
  let call;
  for await (const bytes of body) {
    const lines = (unfinished + decoder.decode(bytes, { stream: true })).split('\n');
    unfinished = lines.pop();
    for (const line of lines) {
      if (!line.startsWith('data: {')) continue;
      const { delta } = JSON.parse(line.slice(6)).choices[0];
      if (delta.content) onText(delta.content);
      call ??= delta.tool_calls?.[0];
    }
  }
  return call;
}
