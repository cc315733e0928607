/** The names that other agents' rules use. A tool needs no entry here: rules can always use its own name. */
const ALIASES: Record<string, readonly string[]> = {
  read_file: ['Read', 'ReadFile', 'ReadFileTool', 'ReadTool'],
  write_file: ['Write', 'WriteFile', 'WriteFileTool', 'WriteTool'],
  edit: ['Edit', 'EditTool', 'replace'],
  run_shell_command: ['Bash', 'Shell', 'ShellTool'],
  grep_search: ['Grep', 'GrepTool', 'SearchFiles', 'search_file_content'],
  glob: ['Glob', 'GlobTool', 'FindFiles'],
  list_directory: ['ListFiles', 'ListFilesTool', 'ReadFolder'],
  todo_write: ['TodoWrite', 'TodoWriteTool', 'TodoList'],
  web_fetch: ['WebFetch', 'WebFetchTool'],
  agent: ['Agent', 'AgentTool', 'task', 'Task', 'TaskTool'],
  exit_plan_mode: ['ExitPlanMode', 'ExitPlanModeTool'],
  ask_user_question: ['AskUserQuestion', 'AskUserQuestionTool'],
  skill: ['Skill', 'SkillTool'],
};

const SPELLINGS = Object.entries(ALIASES).flatMap(([tool, aliases]) =>
  [tool, ...aliases].map((spelling) => ({ tool, spelling })),
);

/** The name that the model sees for a name or alias in a rule, in any letter case. An unknown name stays as it is. */
export function canonicalToolName(name: string): string {
  return SPELLINGS.find(({ spelling }) => spelling.toLowerCase() === name.toLowerCase())?.tool ?? name;
}

/** Rules give this name a meaning, even in a session that lacks the tool. So no caller's tool may take it. */
export function isReservedName(name: string): boolean {
  return SPELLINGS.some(({ spelling }) => spelling === name);
}

export function isMcpName(name: string): boolean {
  return name.startsWith('mcp__');
}
