const COMMENT = /^(?:\/\/+|#+|\{?\/\*+|<!--|--|;+|%+|\(\*|')\s*(.*?)\s*(?:\*\/\}?|-->|\*\))?$/;
const ELLIPSIS = /^[[(]?(?:\.{3}|…)|(?:\.{3}|…)[\])]?$/;
const ELIDING_WORD = /\b(?:rest|existing|unchanged|remaining|same|previous|original|omitted|other)\b/i;
const CODE = '(?:code|file|content|implementation|function|method|class|import|logic|test|module)(?:e?s)?';
const UNTOUCHED = '(?:(?:is|are|remains?|stays?) )?(?:unchanged|the same|as before|as is|omitted|(?:goes )?here)';
const ELIDING_PHRASE = new RegExp(
  `^[[(]?(?:(?:keep |the )?(?:rest|remainder)(?: of (?:the |your )?${CODE}(?: ${UNTOUCHED})?| ${UNTOUCHED})` +
    `|(?:keep |the )?(?:existing|remaining|previous|original|other) ${CODE} ${UNTOUCHED}` +
    `|(?:keep )?existing code|(?:${CODE} )?(?:unchanged|omitted for brevity)|same as before)[.\\])]*$`,
  'i',
);
const MAX_PLACEHOLDER_CHARS = 120;

function isPlaceholder(line: string): boolean {
  if (line.length > MAX_PLACEHOLDER_CHARS) return false;
  const comment = COMMENT.exec(line)?.[1];
  // Outside a comment, a space tells "... rest of the file" from a spread such as `...rest`.
  if (comment === undefined) return /^[[(]?(?:\.{3}|…) /.test(line) && ELIDING_WORD.test(line);
  if (comment === '...' || comment === '…') return true;
  return ELIDING_PHRASE.test(comment) || (ELLIPSIS.test(comment) && ELIDING_WORD.test(comment));
}

function linesOf(text: string): Set<string> {
  return new Set(text.split(/[\r\n]+/).map((line) => line.trim())).add('');
}

/** Throws if `after` drops lines of `before` and has a new comment that pretends they are still there. */
export function refuseElision(before: string, after: string): void {
  const newLines = linesOf(after);
  const placeholders = [...newLines].filter(isPlaceholder);
  if (placeholders.length === 0) return;
  const oldLines = linesOf(before);
  const placeholder = placeholders.find((line) => !oldLines.has(line));
  if (placeholder === undefined || [...oldLines].every((line) => newLines.has(line) || isPlaceholder(line))) return;
  throw new Error(
    `Nothing was changed: "${placeholder}" would replace real content. Use edit on just the lines that change, with no placeholder.`,
  );
}
