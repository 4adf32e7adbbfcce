// Stands in for the parts of VS Code that the extension uses, and activates it. $KI_EMU names the program.
"use strict";

const Module = require("node:module");
const manifest = require("../package.json");

const record = (...names) => class {
  constructor(...values) { names.forEach((name, i) => { this[name] = values[i]; }); }
};

const editor = { diagnostics: [], errors: [], settings: { path: process.env.KI_EMU } };
const keep = (name) => (...values) => { editor[name] = values.at(-1); };

editor.window = { showErrorMessage: (text) => editor.errors.push(text) };
const vscode = {
  Range: record("line", "start", "lastLine", "end"),
  Location: record("uri", "range"),
  Diagnostic: record("range", "message", "severity"),
  DiagnosticRelatedInformation: record("location", "message"),
  DebugAdapterExecutable: record("command", "args"),
  DiagnosticSeverity: { Error: 0 },
  Uri: { file: (fsPath) => ({ fsPath }) },
  window: editor.window,
  commands: { registerTextEditorCommand: keep("command") },
  debug: { registerDebugConfigurationProvider: keep("provider"), registerDebugAdapterDescriptorFactory: keep("factory") },
  languages: {
    createDiagnosticCollection: () => ({
      clear: () => { editor.diagnostics = []; },
      set: (entries) => editor.diagnostics.push(...entries.flatMap(([uri, all]) => all.map((each) => ({ file: uri.fsPath, ...each })))),
    }),
  },
  workspace: {
    onDidSaveTextDocument: keep("save"),
    onDidCloseTextDocument: keep("close"),
    getWorkspaceFolder: () => undefined,
    getConfiguration: (section) => ({
      get: (key) => editor.settings[key] ?? manifest.contributes.configuration.properties[`${section}.${key}`].default,
    }),
  },
};

const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
require(`../${manifest.main}`).activate({ subscriptions: [] });

module.exports = editor;
