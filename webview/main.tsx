import './styles/panel.css';
import { render } from 'preact';
import { App } from './app.js';
import type { WebviewState } from './box-texts.js';
import { type Post, PostContext } from './host.js';
import { registerToolkit } from './toolkit.js';

declare function acquireVsCodeApi(): WebviewState & { postMessage: Post };

const vscode = acquireVsCodeApi();
const post: Post = (message) => vscode.postMessage(message);

registerToolkit();
window.addEventListener('keydown', () => post({ type: 'typing' }), { capture: true });
window.addEventListener('focus', () => post({ type: 'focusChanged', focused: true }));
window.addEventListener('blur', () => post({ type: 'focusChanged', focused: false }));
render(
  <PostContext.Provider value={post}>
    <App state={vscode} />
  </PostContext.Provider>,
  document.getElementById('root') as HTMLElement,
);
post({ type: 'ready' });
post({ type: 'focusChanged', focused: document.hasFocus() });
