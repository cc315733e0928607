import type { JSX } from 'preact';
import { openReply, waitingCalls } from '../../src/app/transcript/queries.js';
import type { Call, Items } from '../../src/app/transcript/view.js';
import type { FileDiff } from '../../src/protocol/details.js';
import { visibleText } from '../../src/protocol/visible-text.js';
import { IconButton, LinkButton, PathButton } from '../controls/buttons.js';
import { counted, lineCountsText } from '../format.js';
import { usePost } from '../host.js';
import { Button } from '../toolkit.js';

/** The edits for the bar. A lone edit of the main agent needs none, as its card ends the chat. */
export function editsInReview(items: Items): Call[] {
  const edits = waitingCalls(items).filter((call) => filesOf(call).length > 0);
  const isLone = edits.length === 1 && openReply(items)?.calls.some((call) => call === edits[0]);
  return isLone ? [] : edits;
}

export function AcceptFromNowOn(): JSX.Element {
  const post = usePost();
  return (
    <LinkButton
      guarded
      title="Accepts what waits, and switches this chat to Auto-edit."
      onPress={() => post({ type: 'acceptAllEdits', fromNowOn: true })}
    >
      Accept all edits in this chat
    </LinkButton>
  );
}

export function ReviewBar({ items }: { items: Items }): JSX.Element | null {
  const post = usePost();
  const edits = editsInReview(items);
  if (edits.length === 0) return null;
  // Edits that join the review are a new question, which a click on its way must not answer.
  const key = edits.map(({ id }) => id).join();
  return (
    <section class="review-bar question" aria-label="Review">
      <div class="row">
        <strong>{counted(edits.length, 'edit')} to review</strong>
        <span class="figure">{lineCountsText(edits.flatMap(filesOf))}</span>
      </div>
      <ul class="files">
        {[...byFiles(edits)].map(([paths, calls]) => (
          <EditRow key={paths} calls={calls} />
        ))}
      </ul>
      <div class="actions">
        <Button key={key} guarded onPress={() => post({ type: 'acceptAllEdits', fromNowOn: false })}>
          Accept All
        </Button>
        <Button guarded appearance="secondary" onPress={() => post({ type: 'rejectAllEdits' })}>
          Reject All
        </Button>
        <AcceptFromNowOn />
      </div>
    </section>
  );
}

function byFiles(edits: Call[]): Map<string, Call[]> {
  const groups = new Map<string, Call[]>();
  for (const call of edits) {
    const paths = JSON.stringify(filesOf(call).map(({ path }) => path));
    groups.set(paths, [...(groups.get(paths) ?? []), call]);
  }
  return groups;
}

/** The edits of one file are answered together, and so are the files of one call, such as a rename. */
function EditRow({ calls }: { calls: Call[] }): JSX.Element {
  const post = usePost();
  const diffs = calls.flatMap(filesOf);
  const files = [...new Map(diffs.map((diff) => [diff.path, diff.label]))];
  const name = visibleText(files.map(([, label]) => label).join(', '));
  const answer = (type: 'acceptEdit' | 'rejectEdit') => (): void => {
    for (const { id } of calls) post({ type, callId: id });
  };
  return (
    <li class="row">
      <div class="edit-files">
        {files.map(([path, label]) => (
          <div key={label} class="row">
            <PathButton label={label} onPress={() => post({ type: 'openDiff', callId: calls[0]?.id ?? '', path })} />
            <span class="figure">{lineCountsText(diffs.filter((diff) => diff.path === path))}</span>
          </div>
        ))}
      </div>
      <IconButton guarded icon="check" label={`Accept ${name}`} onPress={answer('acceptEdit')} />
      <IconButton guarded icon="close" label={`Reject ${name}`} onPress={answer('rejectEdit')} />
    </li>
  );
}

function filesOf({ detail }: Call): FileDiff[] {
  return detail?.kind === 'diff' ? detail.files : [];
}
