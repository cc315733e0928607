// A command on the machine's network could reach its abstract Unix sockets, which have no path to hide. Those of X11
// and D-Bus start programs outside any wall. A seccomp filter cannot read an address, so it refuses the whole family.
import { constants } from 'node:os';

const SYSTEMS: Record<string, { arch: number; socket: number; socketpair: number }> = {
  x64: { arch: 0xc000003e, socket: 41, socketpair: 53 },
  arm64: { arch: 0xc00000b7, socket: 198, socketpair: 199 },
};
const IO_URING_SETUP = 425;
const FIRST_X32_CALL = 0x40000000;
const AF_UNIX = 1;
const SOCK_STREAM = 1;
const SOCK_SEQPACKET = 5;
const SOCK_TYPE_MASK = 0xf;
/** Offsets in struct seccomp_data. */
const FIELD = { call: 0, arch: 4, firstArgument: 16, secondArgument: 24 };
const OP = { load: 0x20, and: 0x54, ifEqual: 0x15, ifAtLeast: 0x35, answer: 0x06 };
const ALLOW = 0x7fff0000;
const FAIL_WITH = 0x00050000;

type Label = 'pair' | 'allow' | 'refuse' | 'unknown';
type Step = { label?: Label; op: number; value: number; yes?: Label; no?: Label };

/** A classic BPF program. Connected pairs stay, as programs talk to their children through them. */
export function socketFilter(): Buffer {
  const system = SYSTEMS[process.arch];
  if (!system) throw new Error(`the network cannot be granted on ${process.arch}`);
  const steps: Step[] = [
    { op: OP.load, value: FIELD.arch },
    { op: OP.ifEqual, value: system.arch, no: 'unknown' },
    { op: OP.load, value: FIELD.call },
    { op: OP.ifAtLeast, value: FIRST_X32_CALL, yes: 'unknown' },
    // It can make a socket without the call.
    { op: OP.ifEqual, value: IO_URING_SETUP, yes: 'unknown' },
    { op: OP.ifEqual, value: system.socketpair, yes: 'pair' },
    { op: OP.ifEqual, value: system.socket, no: 'allow' },
    { op: OP.load, value: FIELD.firstArgument },
    { op: OP.ifEqual, value: AF_UNIX, yes: 'refuse', no: 'allow' },
    // One of a pair for datagrams can still send to any address.
    { label: 'pair', op: OP.load, value: FIELD.secondArgument },
    { op: OP.and, value: SOCK_TYPE_MASK },
    { op: OP.ifEqual, value: SOCK_STREAM, yes: 'allow' },
    { op: OP.ifEqual, value: SOCK_SEQPACKET, no: 'refuse' },
    { label: 'allow', op: OP.answer, value: ALLOW },
    { label: 'refuse', op: OP.answer, value: FAIL_WITH | constants.errno.EPERM },
    { label: 'unknown', op: OP.answer, value: FAIL_WITH | constants.errno.ENOSYS },
  ];
  return Buffer.concat(
    steps.map(({ op, value, yes, no }, index) => {
      const jump = (to?: Label): number => (to ? steps.findIndex(({ label }) => label === to) - index - 1 : 0);
      const bytes = Buffer.from([op, 0, jump(yes), jump(no), 0, 0, 0, 0]);
      bytes.writeUInt32LE(value, 4);
      return bytes;
    }),
  );
}
