// A chat's settings lie beside its journal, as they change also while another process holds that.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../models/json.js';
import { PERMISSION_MODES, type PermissionMode } from '../protocol/modes.js';

export interface ChatSettings {
  mode: PermissionMode;
  sandbox: boolean;
  /** If absent, the host's default. */
  model?: string;
}

/** A file that cannot be understood gives the mode that can do no harm. */
export function readChatSettings(journalPath: string): Partial<ChatSettings> {
  const path = `${journalPath}.settings`;
  if (!existsSync(path)) return {};
  const schema = z.object({ mode: z.enum(PERMISSION_MODES), sandbox: z.boolean(), model: z.string() }).partial();
  return schema.safeParse(parseJson(readFileSync(path, 'utf8'))).data ?? { mode: 'plan' };
}

export function writeChatSettings(journalPath: string, settings: Partial<ChatSettings>): void {
  const path = `${journalPath}.settings`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(`${path}.new`, JSON.stringify(settings), { mode: 0o600 });
  renameSync(`${path}.new`, path);
}
