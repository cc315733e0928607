// What one of git's readers chooses to show, apart from how it shows it.
import { splitArguments } from './arguments.js';
import type { Reader } from './readers.js';

export interface GitQuery {
  subcommand: string;
  /** The known options that choose commits and files, each as one word. */
  options: string[];
  /** The operands before `--`, which may be paths too. */
  revisions: string[];
  paths: string[];
  /** It prints changed lines, or searches them. */
  showsChanges: boolean;
}

const LINES = /^(-[pUSG]|--(patch|unified|word-diff|check))$/;
const NAMES_ONLY = /^(-s|--(stat|shortstat|numstat|name-only|name-status|summary|compact-summary|no-patch|quiet))$/;
const LOOKS = /^(-[pU\d]|--(patch|unified|word-diff|check|color|exit-code|oneline|pretty|format|date))$/;

export function gitQueryOf(subcommand: string, args: string[], reader: Reader): GitQuery {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const { options, operands } = splitArguments(args.slice(0, end), reader);
  const has = (pattern: RegExp): boolean => options.some(([name]) => pattern.test(name));
  const isKnown = (name: string): boolean => splitArguments([name], reader).stranger === undefined;
  const words = options.flatMap(([name, value]) => {
    if (LOOKS.test(name) || NAMES_ONLY.test(name) || !isKnown(name)) return [];
    if (name === '--graph') return ['--topo-order', '--parents'];
    return value === undefined ? name : `${name}${name.startsWith('--') ? '=' : ''}${value}`;
  });
  // An option that is not known may well print lines.
  const printsLines = has(LINES) || options.some(([name]) => !isKnown(name));
  const showsChanges = subcommand !== 'blame' && (printsLines || (subcommand !== 'log' && !has(NAMES_ONLY)));
  return { subcommand, options: words, revisions: operands, paths: args.slice(end + 1), showsChanges };
}

/** `git grep`, by what follows its pattern. */
export function gitSearchOf(operands: string[]): GitQuery {
  return { subcommand: 'grep', options: [], revisions: operands, paths: [], showsChanges: false };
}
