"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const test = require("node:test");
const editor = require("./editor");

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ki-emu tést ")));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

const launch = "// run: --groups 1 --group-size 4 --arg a=zeros:4\r\n";

function document(text, name = "k.cl") {
  const fileName = path.join(folder, name);
  fs.writeFileSync(fileName, text);
  return { fileName, languageId: "opencl", getText: () => text };
}

test("a finding stands at its expression, until a save fixes it", async () => {
  const line = "/* é😀 */ a[get_global_id(0) + 1] = 0;";
  await editor.save(document(`\ufeff${launch}kernel void k(global int *a) {\r\n${line}\r\n}`));
  const [{ file, code, range, message, relatedInformation }, ...others] = editor.diagnostics;
  assert.deepEqual([file, code, range.line, others], [path.join(folder, "k.cl"), "out-of-bounds", 2, []]);
  assert.equal(line.slice(range.start, range.end), "a[get_global_id(0) + 1]");
  assert.match(message, /index 4 of global buffer 'a'[^]*help: /);
  assert.equal(relatedInformation[0].location.range.line, 1);
  await editor.save(document(`${launch}kernel void k(global int *a) {}`));
  assert.deepEqual(editor.diagnostics, []);
});

test("an error in a header stands there, and goes when the kernel is closed", async () => {
  const header = document("\nint f() { return missing; }", "h.h");
  const kernel = document(`${launch}#include "h.h"\nkernel void k(global int *a) {}`);
  await editor.save(kernel);
  assert.deepEqual(editor.diagnostics.map(({ file, range }) => [file, range.line]), [[header.fileName, 1]]);
  editor.close(kernel);
  assert.deepEqual(editor.diagnostics, []);
});

test("a file without a launch is checked only on request", async () => {
  const kernel = document("kernel void k(global int *a) {}");
  await editor.save(kernel);
  assert.deepEqual(editor.diagnostics, []);
  await editor.command({ document: kernel });
  assert.match(editor.diagnostics[0].message, /missing argument: --arg a=/);
});

test("a later save ends the check of an earlier one", async () => {
  const first = editor.save(document(`${launch}kernel void k(global int *a) { for (ulong n = 0; n != 1; n += 2) {} }`));
  await Promise.all([first, editor.save(document(`${launch}kernel void k(global int *a) {}`))]);
  assert.deepEqual([editor.diagnostics, editor.errors], [[], []]);
});

test("a missing program is named", async () => {
  editor.settings.path = path.join(folder, "absent");
  await editor.save(document(`${launch}kernel void k(global int *a) {}`));
  assert.match(editor.errors[0], /absent' gave no verdict; see the setting ki-emu.path/);
});
