import type { JSX } from 'preact';
import type { PanelStatus } from '../../src/protocol/panel.js';
import { usePost } from '../host.js';
import { Button } from '../toolkit.js';

export function Welcome({ status: { model, draft, canChooseDraft } }: { status: PanelStatus }): JSX.Element {
  const post = usePost();
  return (
    <>
      <h1>{draft ? 'New draft' : 'Deckhand'}</h1>
      <p>
        {draft
          ? 'Describe a task. Deckhand does it in a private copy of the project while you go on working. Nothing of yours changes until you apply it.'
          : 'Ask about your code, or describe a change that you want made.'}
      </p>
      {model === null && (
        <>
          <p>First, connect a model: a hosted one, or one that runs on your machine.</p>
          <Button onPress={() => post({ type: 'setUp' })}>Set Up Model</Button>
        </>
      )}
      {model !== null && canChooseDraft && !draft && (
        <>
          <p>Or hand over a whole task, and review it once.</p>
          <Button appearance="secondary" onPress={() => post({ type: 'setMode', mode: 'default', draft: true })}>
            Start a Draft
          </Button>
        </>
      )}
    </>
  );
}
