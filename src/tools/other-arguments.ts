// Models are trained on other agents' tools, and send their arguments. None of these is offered, so none costs tokens.

type Arguments = Record<string, unknown>;

/** Our name for the same thing, or what a value changes in the arguments: undefined if that cannot be done. */
export type Reading = string | ((value: unknown, args: Arguments) => Arguments | undefined);
type Readings = Record<string, Reading>;

const harmless: Reading = () => ({});

function harmlessAs(...values: unknown[]): Reading {
  return (value) => (values.some((other) => JSON.stringify(other) === JSON.stringify(value)) ? {} : undefined);
}

function all(reading: Reading, ...names: string[]): Readings {
  return Object.fromEntries(names.map((name) => [name, reading]));
}

/** `ignoresCase` is the value with which the flag asks for that. */
function caseFlag(ignoresCase: boolean): Reading {
  return (value, { pattern }) => {
    if (typeof value !== 'boolean') return undefined;
    return typeof pattern === 'string' ? { pattern: `(?${value === ignoresCase ? '' : '-'}i)${pattern}` } : {};
  };
}

const FOLDER = all('path', 'directory', 'dir', 'dir_path', 'directory_path', 'folder', 'target_directory', 'cwd');

const OF_EVERY_TOOL: Readings = {
  ...all(harmless, 'description', 'explanation', 'reason', 'justification'),
  ...all('file_path', 'path', 'file', 'filename', 'absolute_path', 'target_file'),
};

const BY_TOOL: Record<string, Readings> = {
  read_file: { max_lines: 'limit', pages: harmlessAs('') },
  write_file: { ...all('content', 'contents', 'text', 'file_text'), record_as_artifact: harmless },
  edit: {
    ...all('old_string', 'old_str', 'old_text'),
    ...all('new_string', 'new_str', 'new_text'),
    instruction: harmless,
    expected_replacements: (value, { replace_all }) => (value === 1 && !replace_all ? {} : undefined),
  },
  list_directory: {
    ...FOLDER,
    ignore: harmlessAs([]),
    file_filtering_options: harmlessAs({}),
    recursive: harmlessAs(false),
  },
  glob: { ...FOLDER, ...all('pattern', 'glob', 'glob_pattern') },
  grep_search: {
    ...FOLDER,
    file_path: 'path',
    ...all('pattern', 'query', 'regex'),
    ...all('glob', 'include', 'include_pattern', 'file_pattern'),
    ...all('limit', 'head_limit', 'max_results'),
    ...all(caseFlag(true), '-i', 'ignore_case', 'case_insensitive'),
    case_sensitive: caseFlag(false),
    // A result names each file and numbers each line.
    output_mode: harmlessAs('content', 'files_with_matches'),
    '-n': harmless,
    ...all(harmlessAs(0), '-A', '-B', '-C', 'context', 'offset'),
    multiline: harmlessAs(false),
  },
  run_shell_command: {
    cmd: 'command',
    ...all('directory', 'cwd', 'workdir', 'working_dir', 'working_directory', 'dir', 'dir_path'),
    ...all('is_background', 'run_in_background', 'background'),
    timeout_ms: 'timeout',
    dangerouslyDisableSandbox: 'outside_sandbox',
  },
  background_command: { ...all('id', 'shell_id', 'bash_id', 'task_id'), timeout: 'wait' },
  web_fetch: { uri: 'url', start_index: 'offset' },
  todo_write: all(harmless, 'id', 'activeForm', 'priority', 'blockedBy'),
  // The report is the call's result either way.
  agent: { run_in_background: harmless },
  skill: { ...all('skill', 'name', 'command'), args: harmless },
  exit_plan_mode: all(harmless, 'originalRequest', 'researchSummary'),
  ask_user_question: { multiple: 'multiSelect', metadata: harmless },
};

/** `filePath`, `file-path` and `file_path` are one name. */
export function isSameName(a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => name.toLowerCase().replace(/[_-]/g, ''));
  return first === second;
}

/** What one of Deckhand's own tools makes of an argument that it does not have. */
export function readingOf(tool: string, argument: string): Reading | undefined {
  const readings = [BY_TOOL[tool] ?? {}, OF_EVERY_TOOL].flatMap(Object.entries);
  return readings.find(([name]) => isSameName(name, argument))?.[1];
}
