import type * as vscode from 'vscode';
import type { SessionEvent } from '../../protocol/events.js';
import type { HostMessage, PanelStatus } from '../../protocol/panel.js';

const FRAME_MS = 16;

/** Messages to a loaded panel, in order, with the events of one frame as one message. */
export class PanelLink {
  #batch: SessionEvent[] = [];
  #timer: NodeJS.Timeout | undefined;
  #status: Partial<PanelStatus> = {};

  constructor(private readonly webview: vscode.Webview) {}

  post(message: HostMessage): void {
    this.#flush();
    void this.webview.postMessage(message);
  }

  postEvent(event: SessionEvent): void {
    this.#batch.push(event);
    this.#timer ??= setTimeout(() => this.#flush(), FRAME_MS);
  }

  postStatus(status: PanelStatus): void {
    const changed = Object.entries(status).filter(
      ([key, value]) => JSON.stringify(this.#status[key as keyof PanelStatus]) !== JSON.stringify(value),
    );
    this.#status = status;
    if (changed.length > 0) this.post({ type: 'status', status: Object.fromEntries(changed) });
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#batch.length === 0) return;
    void this.webview.postMessage({ type: 'events', events: this.#batch } satisfies HostMessage);
    this.#batch = [];
  }
}
