// Controls, line separators, lone surrogates, and all that draws nothing: bidi marks, zero-width and tag characters.
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out the characters that could make a command, a path or a diff look like something else. */
export function visibleText(text: string): string {
  return text.replace(UNSEEN, (character) =>
    character === '\r' ? '\\r' : `\\u{${character.codePointAt(0)?.toString(16).toUpperCase()}}`,
  );
}

/** A line break in a name must not start a line that looks like one of Deckhand's. */
export function oneLine(text: string): string {
  return visibleText(text).replaceAll('\n', '\\n');
}
