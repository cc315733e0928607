// Models are trained on other agents' tools, and send their arguments. None of these is offered, so none costs tokens.

type Arguments = Record<string, unknown>;

/** Our name for the same thing, or what a value changes in the arguments: undefined if that cannot be done. */
export type ArgumentMapping = string | ((value: unknown, args: Arguments) => Arguments | undefined);
export type ArgumentMappings = Record<string, ArgumentMapping>;

export const harmless: ArgumentMapping = () => ({});

export function harmlessAs(...values: unknown[]): ArgumentMapping {
  return (value) => (values.some((other) => JSON.stringify(other) === JSON.stringify(value)) ? {} : undefined);
}

export function all(mapping: ArgumentMapping, ...names: string[]): ArgumentMappings {
  return Object.fromEntries(names.map((name) => [name, mapping]));
}

export const FOLDER: ArgumentMappings = all(
  'path',
  'directory',
  'dir',
  'dir_path',
  'directory_path',
  'folder',
  'target_directory',
  'cwd',
);

const OF_EVERY_TOOL: ArgumentMappings = {
  ...all(harmless, 'description', 'explanation', 'reason', 'justification'),
  ...all('file_path', 'path', 'file', 'filename', 'absolute_path', 'target_file'),
};

/** `filePath`, `file-path` and `file_path` are one name. */
export function isSameName(a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => name.toLowerCase().replace(/[_-]/g, ''));
  return first === second;
}

/** What one of Deckhand's own tools makes of an argument that it does not have. */
export function mappingOf(argument: string, own: ArgumentMappings = {}): ArgumentMapping | undefined {
  const mappings = [own, OF_EVERY_TOOL].flatMap(Object.entries);
  return mappings.find(([name]) => isSameName(name, argument))?.[1];
}
