import type { Todo } from '../../protocol/details.js';
import type { CompactionEntry, Entry, LearntWindow, NoteEntry, UserEntry } from '../../protocol/entries.js';
import { NO_USAGE } from '../../protocol/usage.js';
import { SeenFiles } from '../../tools/support/seen-files.js';
import { History } from '../history.js';
import { guidanceIn } from './kept-guidance.js';
import { clipResult, tokensOf, tokensOfAll } from './size.js';

const READY: Entry = { type: 'assistant', model: '', text: 'Understood.', thinking: '', calls: [], usage: NO_USAGE };

/** What one conversation's model knows: the entries since the last compaction, and what outlives every compaction. */
export class Memory {
  history = new History();
  /** Starts afresh with each compaction, as the model no longer has the text that it read. */
  seen = new SeenFiles();
  /** The entries that the model gets whole, oldest first. */
  recent: Entry[] = [];
  /** The user's messages from before `recent`. */
  earlierPrompts: UserEntry[] = [];
  compaction: CompactionEntry | undefined;
  todos: Todo[] = [];
  /** The skills and subfolder instructions given so far, by topic, the newest last. */
  readonly guidance = new Map<string, NoteEntry>();
  /** By model. */
  readonly learntWindows = new Map<string, LearntWindow>();
  /** The server's count for the last request and its reply. It includes the system prompt and the tools. */
  #countedTokens: number | undefined;
  #uncountedTokens = 0;

  constructor(entries: Iterable<Entry> = []) {
    for (const entry of entries) this.add(entry);
  }

  /** The size of the next request, given an estimate of its system prompt and tools. */
  usedTokens(fixedTokens: number): number {
    return (this.#countedTokens ?? fixedTokens) + this.#uncountedTokens;
  }

  add(entry: Entry): void {
    if (entry.type === 'compaction') this.#compact(entry);
    if (!['user', 'note', 'assistant', 'tool_result'].includes(entry.type)) return;
    this.recent.push(entry);
    this.history.add(entry);
    const note = guidanceIn(entry);
    if (note) {
      this.guidance.delete(note.topic);
      this.guidance.set(note.topic, note);
    }
    if (entry.type === 'tool_result' && entry.detail?.kind === 'todos') this.todos = entry.detail.todos;
    if (entry.type === 'assistant' && !entry.usage.estimated) {
      this.#countedTokens = entry.usage.inputTokens + entry.usage.outputTokens;
      this.#uncountedTokens = 0;
    } else {
      this.#uncountedTokens += tokensOf(entry);
    }
  }

  #compact(compaction: CompactionEntry): void {
    const cut = Math.max(0, this.recent.length - compaction.kept);
    this.earlierPrompts.push(...this.recent.slice(0, cut).filter((entry) => entry.type === 'user'));
    this.recent = this.recent.slice(cut).map((entry) => clipResult(entry, compaction.maxResultChars));
    const opening: Entry[] = [
      { type: 'user', text: compaction.text },
      ...(this.recent[0]?.type === 'user' ? [READY] : []),
    ];
    const entries = [...opening, ...this.recent];
    this.history = new History(entries);
    this.seen = new SeenFiles();
    this.compaction = compaction;
    if (compaction.learnt) this.learntWindows.set(compaction.learnt.model, compaction.learnt);
    this.#countedTokens = undefined;
    this.#uncountedTokens = tokensOfAll(entries);
  }
}
