import type { Message } from '../../models/model.js';
import type { Todo } from '../../protocol/details.js';
import {
  type CompactionEntry,
  type Entry,
  isForModel,
  type LearntWindow,
  type NoteEntry,
  type ToolResultEntry,
} from '../../protocol/entries.js';
import { NO_USAGE } from '../../protocol/usage.js';
import type { JournalRecord } from '../../store/journal-format.js';
import { SeenFiles } from '../../tools/support/seen-files.js';
import { History } from './history.js';
import { guidanceIn } from './kept-guidance.js';
import { clipResult, sumTokens, tokensOf } from './size.js';

const READY: Entry = { type: 'assistant', model: '', text: 'Understood.', thinking: '', calls: [], usage: NO_USAGE };

export interface ContextItem {
  /** The entry's id in the journal. */
  readonly id: number;
  /** As the model gets it: a compaction may have cut a result. */
  entry: Entry;
  /** An estimate. */
  tokens: number;
  shown: boolean;
}

/** What one conversation's model has been given, and which of that it still gets. */
export class Context {
  /** Every prompt, note, reply, result and summary, in the journal's order. */
  readonly items: ContextItem[] = [];
  /** Emptied by each compaction, as the model no longer has the text that it read. */
  readonly seen = new SeenFiles();
  todos: Todo[] = [];
  /** The skills and subfolder instructions given so far, by topic, the newest last. */
  readonly guidance = new Map<string, NoteEntry>();
  /** By model. */
  readonly learntWindows = new Map<string, LearntWindow>();
  /** No item before this index is shown, so a round costs no more in a long chat. */
  #firstShown = 0;
  /** Derived on first use. It grows with the items, and is dropped when one of them changes. */
  #history: History | undefined;
  /** The server's count for the last request and its reply. It includes the system prompt and the tools. */
  #countedTokens: number | undefined;
  #uncountedTokens = 0;

  constructor(records: Iterable<JournalRecord> = []) {
    for (const record of records) this.add(record);
  }

  /** The summary that opens the conversation. */
  get compaction(): CompactionEntry | undefined {
    return this.#shown.map(({ entry }) => entry).find((entry) => entry.type === 'compaction');
  }

  /** The items that the model gets after the summary. */
  get recent(): ContextItem[] {
    return this.#shown.filter(({ entry }) => entry.type !== 'compaction');
  }

  get messages(): readonly Message[] {
    return this.#derived().messages;
  }

  /** Results for the calls that a crash or a fault left without one. */
  missingResults(): ToolResultEntry[] {
    return this.#derived().missingResults();
  }

  /** What the model was last told on a topic, if it still gets that. */
  lastNote(topic: string): string | undefined {
    const entries = this.#shown.map(({ entry }) => entry);
    return entries.filter((entry) => entry.type === 'note').findLast((note) => note.topic === topic)?.text;
  }

  /** The size of the next request, given an estimate of its system prompt and tools. */
  usedTokens(fixedTokens: number): number {
    return (this.#countedTokens ?? fixedTokens) + this.#uncountedTokens;
  }

  add(entry: JournalRecord): void {
    if (entry.type === 'compaction') this.#compact(entry);
    else if (!isForModel(entry)) return;
    const tokens = tokensOf(entry);
    this.items.push({ id: entry.id, entry, tokens, shown: true });
    this.#history?.add(entry);
    this.#uncountedTokens += tokens;
    if (entry.type === 'assistant' && !entry.usage.estimated) {
      this.#countedTokens = entry.usage.inputTokens + entry.usage.outputTokens;
      this.#uncountedTokens = 0;
    }
    if (entry.type === 'tool_result' && entry.detail?.kind === 'todos') this.todos = entry.detail.todos;
    const note = guidanceIn(entry);
    if (note) {
      this.guidance.delete(note.topic);
      this.guidance.set(note.topic, note);
    }
  }

  get #shown(): ContextItem[] {
    return this.items.slice(this.#firstShown).filter(({ shown }) => shown);
  }

  #compact({ keptIds, maxResultChars, learnt }: CompactionEntry): void {
    const kept = new Set(keptIds);
    for (const item of this.#shown) {
      item.shown = kept.has(item.id);
      if (!item.shown) continue;
      item.entry = clipResult(item.entry, maxResultChars);
      item.tokens = tokensOf(item.entry);
    }
    while (this.items[this.#firstShown]?.shown === false) this.#firstShown++;
    this.#history = undefined;
    this.#countedTokens = undefined;
    this.#uncountedTokens = sumTokens(this.#shown);
    this.seen.clear();
    if (learnt) this.learntWindows.set(learnt.model, learnt);
  }

  #derived(): History {
    if (this.#history) return this.#history;
    const { compaction, recent } = this;
    const entries = recent.map(({ entry }) => entry);
    // Only by what was kept: entries that came later must not change what has been sent.
    if (recent[0]?.entry.type === 'user' && compaction?.keptIds.includes(recent[0].id)) entries.unshift(READY);
    if (compaction) entries.unshift({ type: 'user', text: compaction.text });
    this.#history = new History(entries);
    return this.#history;
  }
}
