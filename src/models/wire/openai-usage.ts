import type { Usage } from '../../protocol/entries.js';

interface CacheCounts {
  cached_tokens?: number;
  cache_write_tokens?: number;
}

/** Usage as chat completions name it, as the Responses API does, and as compatible servers add to both. */
export interface Counts {
  prompt_tokens?: number;
  prompt_tokens_details?: CacheCounts | null;
  completion_tokens?: number;
  input_tokens?: number;
  input_tokens_details?: CacheCounts | null;
  output_tokens?: number;
  total_tokens?: number;
  /** DeepSeek's and Moonshot's names. */
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cost?: unknown;
  is_byok?: boolean;
}

/** Undefined if the server did not count. */
export function toUsage(counts: Counts | null | undefined): Usage | undefined {
  const inputTokens = counts?.prompt_tokens || counts?.input_tokens;
  if (!inputTokens) return undefined;
  const cache = counts.prompt_tokens_details ?? counts.input_tokens_details;
  const output = counts.completion_tokens ?? counts.output_tokens ?? 0;
  return {
    inputTokens,
    cachedTokens: cache?.cached_tokens ?? counts.prompt_cache_hit_tokens ?? counts.cached_tokens ?? 0,
    // Gemini and xAI count the thinking in the total alone.
    outputTokens: Math.max(output, (counts.total_tokens ?? 0) - inputTokens),
    ...(cache?.cache_write_tokens ? { cacheWriteTokens: cache.cache_write_tokens } : {}),
    // With the user's own key at OpenRouter, `cost` is only OpenRouter's fee.
    ...(typeof counts.cost === 'number' && !counts.is_byok && { costUsd: counts.cost }),
  };
}
