/** Turns a line of `new_string`, given with its index, into the file's indentation. */
export type Reindent = (line: string, index: number) => string;

/** The file's columns are the model's times `scale`, plus `shift`. */
interface Rule {
  tabSize: number;
  scale: number;
  shift: number;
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
  const fit = (known: Pair[], tabSize: number, scale: number): Rule | undefined => {
    const shifts = new Set(known.map(([model, file]) => widthOf(file, tabSize) - widthOf(model, tabSize) * scale));
    const [shift = 0] = shifts;
    return shifts.size === 1 && shift % (usesTabs ? tabSize : 1) === 0 ? { tabSize, scale, shift } : undefined;
  };
  const convert = (known: Pair[], { tabSize, scale, shift }: Rule): Reindent => {
    const seen = new Map(known);
    return (line) => {
      if (line.trim() === '') return '';
      const indent = indentOf(line);
      const width = Math.max(0, Math.round(widthOf(indent, tabSize) * scale + shift));
      const tabs = usesTabs ? Math.floor(width / tabSize) : 0;
      return (seen.get(indent) ?? '\t'.repeat(tabs) + ' '.repeat(width - tabs * tabSize)) + line.slice(indent.length);
    };
  };

  const unshifted = TAB_SIZES.map((tabSize) => fit(pairs, tabSize, 1)).find((rule) => rule?.shift === 0);
  if (unshifted) return convert(pairs, unshifted);
  const startsAtText = /^\S/.test(oldLines[0] ?? '');
  for (const tabSize of TAB_SIZES) {
    const shifted = fit(pairs, tabSize, 1);
    if (shifted) return convert(pairs, shifted);
    // Models often start at the first word, and leave out that line's indentation alone.
    const ofRest = startsAtText ? fit(pairs.slice(1), tabSize, 1) : undefined;
    if (ofRest?.shift === 0) {
      const convertRest = convert(pairs.slice(1), ofRest);
      return (line, index) => (index === 0 ? line && indentOf(fileLines[0] ?? '') + line : convertRest(line, index));
    }
  }
  const scaled = fit(pairs, 4, 2) ?? fit(pairs, 4, 0.5);
  return scaled && convert(pairs, scaled);
}
