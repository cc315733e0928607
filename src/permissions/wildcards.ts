import { literalSource } from '../protocol/literal-source.js';

/** `*` is any text. Unlike a regular expression, this never backtracks. */
export function matchesWildcards(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

/** For paths with forward slashes: `*`, `**`, `?` and `{a,b}`. Brackets are plain text, as in `app/[id]/(shop)`. */
export function globSource(glob: string): string {
  return glob.replace(/\/\*\*(?=\/|$)|\*+|\?|\{[^{}]*,[^{}]*\}|[^\w/]/g, (token) => {
    if (token === '/**') return '(?:/.*)?';
    if (token.startsWith('*')) return token === '*' ? '[^/]*' : '.*';
    if (token === '?') return '[^/]';
    return token.length > 1 ? `(?:${token.slice(1, -1).split(',').map(globSource).join('|')})` : literalSource(token);
  });
}
