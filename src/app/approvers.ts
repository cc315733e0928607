// Approvers that more than one host needs.
import type { ApprovalRequest, Approver, Verdict } from '../protocol/approval.js';

export const NOBODY_THERE = 'Nobody is there to approve it.';

export function unanswered({ reason }: ApprovalRequest): Verdict {
  return { allow: false, reason: `${reason} ${NOBODY_THERE}` };
}

export const nobodyApproves: Approver = (requests) => requests.map(async (request) => unanswered(request));

/** Shows requests one at a time, in order, whichever agent they come from. */
export function oneAtATime(decide: (request: ApprovalRequest, signal: AbortSignal) => Promise<Verdict>): Approver {
  let previous: Promise<unknown> = Promise.resolve();
  return (requests, signal) => {
    let ended = false;
    return requests.map((request) => {
      const answer = previous.then(async (): Promise<Verdict> => {
        if (ended || signal.aborted) return { allow: false };
        const verdict = await decide(request, signal);
        ended = !verdict.allow && verdict.interrupt === true;
        return verdict;
      });
      previous = answer.catch(() => undefined);
      return answer;
    });
  };
}
