import { messageOf } from '../../protocol/failure.js';
import { readLines } from '../../sdk/json-line.js';
import { optionsFrom } from '../chat-options.js';
import { chooseEndpoint } from '../endpoint.js';
import { EXIT, whenStopped } from '../exit.js';
import type { Flags } from '../flags.js';
import { tell } from '../stdio.js';
import { ProtocolServer } from './protocol-server.js';

const MAX_LINE_MB = 32;

/** Speaks the stream-json protocol on stdin and stdout until stdin ends. Resolves to the exit code. */
export async function serve(flags: Flags, words: string[]): Promise<number> {
  if (flags['output-format'] !== 'stream-json')
    throw new Error('--input-format stream-json needs --output-format stream-json.');
  if (flags.prompt !== undefined || words.length > 0)
    throw new Error('With --input-format stream-json, prompts come on stdin.');
  const options = await optionsFrom(flags);
  const endpoint = await chooseEndpoint(flags);
  const partial = flags['include-partial-messages'] === true;

  let code: number = EXIT.done;
  let listening = true;
  let finish: () => void;
  const finished = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const fail = (message: string): void => {
    if (listening) tell(message);
    code = EXIT.failed;
    listening = false;
  };
  const server = new ProtocolServer({ options, endpoint, partial }, (error) => {
    if (error) fail(messageOf(error));
    finish();
  });

  let lineNumber = 0;
  const refuseLine = (number: number, why: string): void => {
    fail(`Line ${number} of stdin: ${why}`);
    server.endInput();
  };
  const onLine = (line: string): void => {
    lineNumber++;
    try {
      if (listening) server.receive(line);
    } catch (error) {
      refuseLine(lineNumber, messageOf(error));
    }
  };
  readLines(process.stdin, onLine, {
    chars: MAX_LINE_MB * 2 ** 20,
    onPassed: () => refuseLine(lineNumber + 1, `it has more than ${MAX_LINE_MB} MB.`),
  });
  process.stdin.on('end', () => server.endInput());

  const stoppedWith = await Promise.race([finished, whenStopped()]);
  listening = false;
  await server.close();
  process.stdin.destroy();
  return stoppedWith ?? code;
}
