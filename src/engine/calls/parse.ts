// The text of a call's arguments, as an object. JSON that breaks off is never repaired: half a file must not be written.
import { checkJsonLimits, jsonTokens, parseExactJson, replaceJsonTokens } from '../../models/exact-json.js';
import { isObject, parseJson } from '../../models/json.js';
import { clipLine } from '../../workspace/cut-text.js';

export type Arguments = Record<string, unknown>;

export interface WrittenArguments {
  values: Arguments;
  /** The text as valid JSON. */
  json: string;
  /** Each argument's own part of that text. */
  sources: Map<string, string>;
}

const MAX_ARGUMENT_NESTING = 100;
const MAX_NAME_CHARS = 80;
const NOT_WHOLE = 'the arguments are not a whole JSON object. Send the call again, in smaller parts if it is long';

/** Throws what the model must fix. */
export function readArguments(text: string): WrittenArguments {
  try {
    const written = readJson(text.trim() || '{}');
    // Some servers encode the arguments twice.
    const { value, ...rest } = typeof written.value === 'string' ? readJson(written.value) : written;
    if (!isObject(value) || !rest.json.trimStart().startsWith('{')) throw new Error(NOT_WHOLE);
    return { values: value, ...rest };
  } catch (error) {
    throw new Error(`Not run: ${error instanceof SyntaxError ? NOT_WHOLE : (error as Error).message}.`);
  }
}

/** Undefined where `readArguments` throws. */
export function parseArguments(text: string): WrittenArguments | undefined {
  try {
    return readArguments(text);
  } catch {
    return undefined;
  }
}

/** Throws unless `text` is JSON with one reading. */
export function readJson(text: string): { value: unknown; json: string; sources: Map<string, string> } {
  checkJsonLimits(text, MAX_ARGUMENT_NESTING);
  const json = replaceJsonTokens(text, withControlsEscaped);
  return { value: parseExactJson(json), json, sources: sourcesOf(json) };
}

/** A raw tab or line break in a string can only mean itself. After a backslash it is unclear, and stays an error. */
function withControlsEscaped(token: string): string {
  if (!/[^ -\uffff]/.test(token)) return token;
  return token.replace(/\\.|[^ -\uffff]/gs, (found) => (found.length > 1 ? found : JSON.stringify(found).slice(1, -1)));
}

/** The text of each member of the outermost object. Throws where parsing lost something, at any depth. */
function sourcesOf(json: string): Map<string, string> {
  const open: { members: Map<string, string>; key?: string; from?: number }[] = [];
  let closed = new Map<string, string>();
  let previous = '';
  for (const { token, at } of jsonTokens(json)) {
    const holder = open.at(-1);
    if (token === '{' || token === '[') open.push({ members: new Map() });
    else if (token === ':' && holder) Object.assign(holder, { key: parseJson(previous), from: at + 1 });
    else if ((token === ',' || token === '}') && holder?.key !== undefined) {
      const source = json.slice(holder.from, at).trim();
      if ((holder.members.get(holder.key) ?? source) !== source) {
        throw new Error(`${quotedName(holder.key)} is given twice, with different values`);
      }
      holder.members.set(holder.key, source);
    } else if (/^-?[\d.]+e/i.test(token) && !Number.isFinite(Number(token))) {
      throw new Error(`the number ${quotedName(token)} is too large`);
    }
    if (token === '}' || token === ']') closed = open.pop()?.members ?? closed;
    previous = token;
  }
  return closed;
}

export function quotedName(name: string): string {
  return JSON.stringify(clipLine(name, MAX_NAME_CHARS));
}
