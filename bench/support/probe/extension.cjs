// Answers whoever connects to PROBE_SOCKET: for how long this extension host has been busy, and VS Code's own time
// marks. If it is sent a command's id, it runs that first and says how long it took.
const { createServer } = require('node:net');
const { text } = require('node:stream/consumers');
const { commands } = require('vscode');

exports.activate = () => {
  createServer({ allowHalfOpen: true }, async (socket) => {
    const command = await text(socket.iterator({ destroyOnReturn: false }));
    const start = performance.now();
    if (command) await commands.executeCommand(command);
    const commandMs = performance.now() - start;
    const busyMs = performance.eventLoopUtilization().active;
    socket.end(JSON.stringify({ commandMs, busyMs, marks: globalThis.MonacoPerformanceMarks.getMarks() }));
  }).listen(process.env.PROBE_SOCKET);
};
