// Tells whoever connects to PROBE_SOCKET for how long this extension host has been busy, and VS Code's own time marks.
const { createServer } = require('node:net');

exports.activate = () => {
  createServer((socket) => {
    const busyMs = performance.eventLoopUtilization().active;
    socket.end(JSON.stringify({ busyMs, marks: globalThis.MonacoPerformanceMarks.getMarks() }));
  }).listen(process.env.PROBE_SOCKET);
};
