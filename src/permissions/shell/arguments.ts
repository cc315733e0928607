// Tells a reader's options from its operands, as the program itself would.
import type { Reader } from './readers.js';

export interface Arguments {
  options: [name: string, value?: string | undefined][];
  operands: string[];
  /** The first word that is not known to be harmless. */
  stranger?: string;
}

export function splitArguments(args: string[], reader: Reader): Arguments {
  const found: Arguments = { options: [], operands: [] };
  const rest = args.toReversed();
  let firstOperand: number | undefined;

  const takeValue = (): string | undefined => {
    const value = rest.pop();
    // Some versions of a program take the value as optional, and would read the next word as an option.
    if (value !== undefined && /^-\D/.test(value)) found.stranger ??= value;
    return value;
  };

  const addLong = (arg: string): void => {
    const [, name = '', value] = /^--([^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    const form = reader.long?.split(' ').find((form) => form.replace(/[=?]$/, '') === name);
    if (form === undefined || (form === name && value !== undefined)) found.stranger ??= arg;
    found.options.push([`--${name}`, value ?? (form?.endsWith('=') ? takeValue() : undefined)]);
  };

  const addShort = (arg: string): void => {
    for (let index = 1; index < arg.length; index++) {
      const letter = arg.charAt(index);
      if (reader.valued?.includes(letter)) {
        const attached = arg.slice(index + 1);
        if (attached && reader.separateValues) found.stranger ??= arg;
        found.options.push([`-${letter}`, attached || takeValue()]);
        return;
      }
      if (!reader.flags?.includes(letter)) found.stranger ??= arg;
      found.options.push([`-${letter}`]);
    }
  };

  for (let arg = rest.pop(); arg !== undefined; arg = rest.pop()) {
    if (arg === '--') found.operands.push(...rest.splice(0).reverse());
    else if (!/^-./s.test(arg)) {
      firstOperand ??= args.length - rest.length - 1;
      found.operands.push(arg);
    } else if (arg.startsWith('--')) addLong(arg);
    else if (reader.counts && /^-\d+$/.test(arg)) found.options.push(['-n', arg.slice(1)]);
    else addShort(arg);
  }
  // To a BSD program, all that follows the first file is a file.
  if (reader.operands === 'files' && firstOperand !== undefined) found.operands = args.slice(firstOperand);
  return found;
}
