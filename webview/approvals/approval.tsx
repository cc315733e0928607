import type { JSX } from 'preact';
import { useContext, useRef } from 'preact/hooks';
import type { Call } from '../../src/app/transcript/view.js';
import type { ApprovalMessage } from '../../src/protocol/panel.js';
import { visibleText } from '../../src/protocol/visible-text.js';
import { useBoxTexts } from '../box-texts.js';
import { ChatStateContext } from '../chat-state.js';
import { usePost } from '../host.js';
import { onSubmitKey } from '../keys.js';
import { Button } from '../toolkit.js';
import { Questions } from './questions.js';
import { AcceptFromNowOn } from './review-bar.js';

interface ReviewProps {
  callId: string;
  answer: (message: ApprovalMessage) => void;
}

/** The way to answer a call that waits. None is a form, so that Enter in a field can never say yes. */
export function Approval({ call, onAnswer }: { call: Call; onAnswer: () => void }): JSX.Element {
  const post = usePost();
  const boxTexts = useBoxTexts();
  const { promptsInPanel } = useContext(ChatStateContext);
  const { id: callId, detail, reason } = call;
  const answer = (message: ApprovalMessage): void => {
    boxTexts.forget(callId);
    onAnswer();
    post(message);
  };
  if (detail?.kind === 'plan') return <PlanReview callId={callId} answer={answer} />;
  if (detail?.kind === 'questions') {
    return (
      <Questions
        callId={callId}
        questions={detail.questions}
        onAnswer={(answers) => answer({ type: 'answerQuestions', callId, answers })}
      />
    );
  }
  return (
    <>
      {reason && <p class="call-note reason">{visibleText(reason)}</p>}
      {detail?.kind === 'diff' ? (
        <EditReview callId={callId} answer={answer} />
      ) : (
        <p class="call-note">Waiting for your answer {promptsInPanel ? 'below' : 'in a dialog'}.</p>
      )}
    </>
  );
}

function EditReview({ callId, answer }: ReviewProps): JSX.Element {
  const post = usePost();
  const { hasReviewBar } = useContext(ChatStateContext);
  const [field, reject] = useRefusal(callId, 'Reason for rejecting', (reason) =>
    answer({ type: 'rejectEdit', callId, reason }),
  );
  return (
    <div class="review">
      <div class="actions">
        <Button guarded label="Accept Edit" onPress={() => answer({ type: 'acceptEdit', callId })}>
          Accept
        </Button>
        <Button guarded appearance="secondary" label="Reject Edit" onPress={reject}>
          Reject
        </Button>
        <Button appearance="secondary" onPress={() => post({ type: 'openDiff', callId })}>
          Open Diff
        </Button>
      </div>
      {field}
      {!hasReviewBar && <AcceptFromNowOn />}
    </div>
  );
}

function PlanReview({ callId, answer }: ReviewProps): JSX.Element {
  const [field, keepPlanning] = useRefusal(callId, 'Feedback on the plan', (reason) =>
    answer({ type: 'answerPlan', callId, mode: null, reason }),
  );
  return (
    <div class="review">
      <div class="actions">
        <Button guarded onPress={() => answer({ type: 'answerPlan', callId, mode: 'default' })}>
          Approve
        </Button>
        <Button
          guarded
          appearance="secondary"
          onPress={() => answer({ type: 'answerPlan', callId, mode: 'auto-edit' })}
        >
          Approve with Auto-edit
        </Button>
        <Button guarded appearance="secondary" onPress={keepPlanning}>
          Keep Planning
        </Button>
      </div>
      {field}
    </div>
  );
}

/** A field for a reason, and the refusal that takes it along. Enter in the field refuses too. */
function useRefusal(
  callId: string,
  label: string,
  onRefuse: (reason: string | undefined) => void,
): [JSX.Element, () => void] {
  const boxTexts = useBoxTexts();
  const input = useRef<HTMLInputElement>(null);
  const refuse = (): void => onRefuse(input.current?.value.trim() || undefined);
  const field = (
    <input
      ref={input}
      type="text"
      aria-label={label}
      placeholder={`${label} (optional)`}
      defaultValue={boxTexts.get(callId)}
      onInput={(event) => boxTexts.set(callId, event.currentTarget.value)}
      onKeyDown={onSubmitKey(refuse)}
    />
  );
  return [field, refuse];
}
