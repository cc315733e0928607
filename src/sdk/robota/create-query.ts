import { checkQueryOptions } from './check-options.js';
import { InteractiveSession } from './interactive-session.js';
import type { ICreateQueryOptions, TProjectAccess } from './options.js';

export interface TQueryFunction {
  /** Adds a turn to the session, after those that wait, and resolves to its answer. */
  (prompt: string): Promise<string>;
  /** Ends the session. The running call, those that wait and all later ones reject. */
  shutdown(): Promise<void>;
  readonly projectAccess: TProjectAccess;
}

/** Makes one session. Throws if an option is not valid. */
export function createQuery(options: ICreateQueryOptions): TQueryFunction {
  checkQueryOptions(options);
  const { permissionHandler, onTextDelta, ...common } = options;
  const session = new InteractiveSession(common);
  if (onTextDelta) session.on('text_delta', onTextDelta);
  if (permissionHandler) {
    session.on('permission_request', async ({ id, toolName, toolArgs }) => {
      try {
        session.resolvePermission(id, await permissionHandler(toolName, toolArgs));
      } catch {
        session.resolvePermission(id, false);
      }
    });
  }
  // Here only shutdown() interrupts, and half an answer must not pass for a whole one.
  session.on('interrupted', () => {
    throw new Error('The session was shut down before the answer was complete.');
  });

  const query = async (prompt: string): Promise<string> => {
    const { completed } = await session.submit(prompt);
    return (await completed).response;
  };
  return Object.assign(query, { shutdown: () => session.shutdown(), projectAccess: session.projectAccess });
}
