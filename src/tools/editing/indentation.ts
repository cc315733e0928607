/** Turns a line of `new_string`, given with its index, into the file's indentation. */
export type Reindent = (line: string, index: number) => string;

/** The file's columns are the model's times `scale`, plus `shift`. */
interface Rule {
  tabSize: number;
  scale: number;
  shift: number;
  usesTabs: boolean;
}

type Pair = readonly [model: string, file: string];

const TAB_SIZES = [4, 2, 8, 3];

function indentOf(line: string): string {
  return line.slice(0, line.search(/[^ \t]|$/));
}

function widthOf(indent: string, tabSize: number): number {
  return indent.replaceAll('\t', ' '.repeat(tabSize)).length;
}

/** Undefined if no one rule turns the model's indentation into the file's: then the two are nested differently. */
export function reindenter(oldLines: string[], fileLines: string[]): Reindent | undefined {
  const pairs = oldLines.flatMap((line, index): Pair[] =>
    line.trim() === '' ? [] : [[indentOf(line), indentOf(fileLines[index] ?? '')]],
  );
  const usesTabs = pairs.some(([, file]) => file.includes('\t'));
  const ruleFor = (known: Pair[], tabSize: number, scale = 1): Rule | undefined =>
    fittedRule(known, { tabSize, scale, usesTabs });

  const unshifted = TAB_SIZES.map((tabSize) => ruleFor(pairs, tabSize)).find((rule) => rule?.shift === 0);
  if (unshifted) return following(unshifted, pairs);
  const startsAtText = /^\S/.test(oldLines[0] ?? '');
  for (const tabSize of TAB_SIZES) {
    const shifted = ruleFor(pairs, tabSize);
    if (shifted) return following(shifted, pairs);
    // Models often start at the first word, and leave out that line's indentation alone.
    const ofRest = startsAtText ? ruleFor(pairs.slice(1), tabSize) : undefined;
    if (ofRest?.shift === 0) {
      const reindentRest = following(ofRest, pairs.slice(1));
      return (line, index) => (index === 0 ? line && indentOf(fileLines[0] ?? '') + line : reindentRest(line, index));
    }
  }
  const scaled = ruleFor(pairs, 4, 2) ?? ruleFor(pairs, 4, 0.5);
  return scaled && following(scaled, pairs);
}

/** Completes a rule with the one shift that fits every pair, if there is one. */
function fittedRule(pairs: Pair[], rule: Omit<Rule, 'shift'>): Rule | undefined {
  const { tabSize, scale, usesTabs } = rule;
  const shifts = new Set(pairs.map(([model, file]) => widthOf(file, tabSize) - widthOf(model, tabSize) * scale));
  const [shift = 0] = shifts;
  return shifts.size === 1 && shift % (usesTabs ? tabSize : 1) === 0 ? { ...rule, shift } : undefined;
}

/** An indentation that is among the pairs is copied from the file. Any other is worked out by the rule. */
function following({ tabSize, scale, shift, usesTabs }: Rule, pairs: Pair[]): Reindent {
  const known = new Map(pairs);
  return (line) => {
    if (line.trim() === '') return '';
    const indent = indentOf(line);
    const width = Math.max(0, Math.round(widthOf(indent, tabSize) * scale + shift));
    const tabs = usesTabs ? Math.floor(width / tabSize) : 0;
    return (known.get(indent) ?? '\t'.repeat(tabs) + ' '.repeat(width - tabs * tabSize)) + line.slice(indent.length);
  };
}
