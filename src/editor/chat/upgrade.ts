import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type * as vscode from 'vscode';
import type { Chat } from '../../app/chat.js';
import { type ChatInput, joinInputs } from '../../protocol/input.js';
import type { ChatSettings } from '../../store/chat-settings.js';

type OldInput = Omit<ChatInput, 'images'> & { images: { mediaType: string; file: string }[] };

/** Version 0.1.0 kept the shown chat's settings and all unsent text with the window. */
export function adoptWindowState(
  chat: Chat,
  settings: ChatSettings | undefined,
  context: vscode.ExtensionContext,
): void {
  if (settings) chat.change(settings);
  const { queued = [], input } = context.workspaceState.get<{ queued?: OldInput[]; input?: OldInput }>('unsent', {});
  if (!input) return;
  const pathOf = (file: string): string => join(context.globalStorageUri.fsPath, 'unsent-images', file);
  const inputs = [...queued, input];
  chat.addToInput(joinInputs(inputs.map((old) => ({ ...old, images: [] }))));
  void context.workspaceState.update('unsent', undefined);
  for (const [file, mediaType] of new Map(
    inputs.flatMap(({ images }) => images.map((it) => [it.file, it.mediaType])),
  )) {
    chat.addToInput({ text: '', chips: [], images: [{ mediaType, data: readFileSync(pathOf(file), 'base64') }] });
    rmSync(pathOf(file));
  }
}
