#!/usr/bin/env node
import manifest from '../../package.json' with { type: 'json' };
import { messageOf } from '../protocol/failure.js';
import { EXIT } from './exit-codes.js';
import { flagHelp, inFlagTerms, parseFlags } from './flags.js';
import { tell } from './stdio.js';

interface Subcommand {
  help: string;
  hasOwnHelp?: true;
  /** Resolves to the exit code. */
  run(args: string[]): Promise<number>;
}

const SUBCOMMANDS = new Map<string, Subcommand>([
  [
    'chats',
    {
      help: "List this folder's chats, the latest first",
      run: async (args) => (await import('./chats.js')).showChats(args),
    },
  ],
  [
    'undo',
    {
      help: 'Take back the last changes of the latest chat, or of the given one; --all: uncertain ones too',
      run: async (args) => (await import('./undo.js')).reverse('undo', args),
    },
  ],
  ['redo', { help: 'Take back that undo', run: async (args) => (await import('./undo.js')).reverse('redo', args) }],
  [
    'rules',
    {
      help: 'List this folder\'s saved rules; "rules remove <rule>" removes one',
      run: async (args) => (await import('./rules.js')).manageRules(args),
    },
  ],
  [
    'doctor',
    {
      help: 'Check the endpoint, key and model, and say how to fix what fails',
      hasOwnHelp: true,
      run: async (args) => (await import('./doctor.js')).doctor(args),
    },
  ],
]);

function help(): string {
  return [
    'Usage: deckhand [options] "task"',
    '       command | deckhand [options] ["task"]',
    '',
    'Runs one task in the current folder. Set OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL to choose the model.',
    '',
    'Commands:',
    ...[...SUBCOMMANDS].map(([name, { help }]) => `  deckhand ${name.padEnd(8)} ${help}`),
    '',
    'Options:',
    flagHelp(),
    '',
    `Exit codes: ${EXIT.done} done, ${EXIT.failed} failed, ${EXIT.turnLimit} turn limit reached, 130 Ctrl-C.`,
  ].join('\n');
}

async function main(args: string[]): Promise<number> {
  const subcommand = SUBCOMMANDS.get(args[0] ?? '');
  const wantsHelp = !subcommand?.hasOwnHelp && (args.includes('--help') || args.includes('-h'));
  if (subcommand && !wantsHelp) return subcommand.run(args.slice(1));
  const { flags, words } = parseFlags(args.length === 1 && args[0] === 'help' ? ['--help'] : args);
  if (flags.help || flags.version) {
    process.stdout.write(`${flags.help ? help() : manifest.version}\n`);
    return EXIT.done;
  }
  const [word = '', ...more] = words;
  if (SUBCOMMANDS.has(word) && more.length === 0 && flags.prompt === undefined)
    throw new Error(`Put "${word}" before the options. If it is a task, give it with --prompt.`);
  if (flags['input-format'] === 'stream-json') return (await import('./server/serve.js')).serve(flags, words);
  return (await import('./run-task.js')).runTask(flags, words);
}

// Unheard, these would end the process before its commands have been ended.
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') tell(`The output could not be written: ${error.message}`);
  process.exitCode = error.code === 'EPIPE' ? EXIT.closedPipe : EXIT.failed;
});

// Node reserves 10 GB of address space for each WebAssembly module, its own HTTP client's too, and then dies by itself.
process.on('uncaughtExceptionMonitor', (error) => {
  if (!/^WebAssembly.*(?:Out of|allocate) memory/.test(messageOf(error))) return;
  tell('Node has too little address space. Raise ulimit -v, or set NODE_OPTIONS=--disable-wasm-trap-handler.');
  process.exit(EXIT.failed);
});

void main(process.argv.slice(2))
  .catch((error) => {
    tell(inFlagTerms(messageOf(error)));
    return EXIT.failed;
  })
  .then((code) => {
    process.exitCode ??= code;
  });
