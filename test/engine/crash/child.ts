// Runs one turn in a process of its own, and reports each event's type.
import { openSession } from '../../checkpoints/session.js';

const session = openSession({ ...JSON.parse(process.argv[2]), onEvent: ({ type }) => process.send(type) });
await session.prompt({ text: 'Go.' });
await session.close();
process.disconnect();
