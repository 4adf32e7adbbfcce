"use strict";

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const path = require("node:path");
const test = require("node:test");
const editor = require("./editor");

async function* messagesFrom(stream) {
  let bytes = Buffer.alloc(0);
  for await (const chunk of stream) {
    bytes = Buffer.concat([bytes, chunk]);
    for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(bytes.toString("latin1"))) !== null;) {
      const end = header[0].length + Number(header[1]);
      if (bytes.length < end) break;
      yield JSON.parse(bytes.subarray(header[0].length, end));
      bytes = bytes.subarray(end);
    }
  }
}

test("F5 on an open kernel stops at its fault, with the items of the group as threads", async (context) => {
  assert.equal(editor.provider.resolveDebugConfiguration(undefined, {}), undefined);
  const fileName = path.join(__dirname, "../../../examples/early_return.cl");
  editor.window.activeTextEditor = { document: { fileName } };
  const configuration = editor.provider.resolveDebugConfiguration(undefined, {});
  const { command, args } = editor.factory.createDebugAdapterDescriptor({ configuration });
  const adapter = spawn(command, args);
  context.after(() => adapter.kill());
  const messages = messagesFrom(adapter.stdout);
  const until = async (key, value) => {
    for (;;) {
      const message = (await messages.next()).value;
      if (message[key] === value) return message;
    }
  };
  let seq = 0;
  const ask = async (request, given = {}) => {
    const text = JSON.stringify({ seq: ++seq, type: "request", command: request, arguments: given });
    adapter.stdin.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
    const response = await until("request_seq", seq);
    assert.ok(response.success, response.message);
    return response.body;
  };

  await ask("initialize", { adapterID: configuration.type });
  await ask(configuration.request, configuration);
  await until("event", "initialized");
  await ask("configurationDone");
  assert.equal((await until("event", "stopped")).body.text, "barrier-divergence");
  const { threads } = await ask("threads");
  assert.deepEqual([threads.length, threads[7].name], [8, "item 7 of group (1,0,0) returned on line 9"]);
  const [frame] = (await ask("stackTrace", { threadId: threads[0].id })).stackFrames;
  assert.deepEqual([frame.source.path, frame.line], [fileName, 12]);
  await ask("disconnect");
});
