// Connects VS Code to `ki-emu run` and `ki-emu debug --dap`.
"use strict";

const { execFile } = require("node:child_process");
const path = require("node:path");
const vscode = require("vscode");
const { hasLaunch, problemsIn } = require("./problems");

const languages = ["opencl", "cuda-cpp", "cpp"];

const settings = (/** @type {vscode.Uri | undefined} */ uri) => vscode.workspace.getConfiguration("ki-emu", uri);

/** @returns {vscode.Location} */
function locationOf(/** @type {import("./problems").Place} */ place) {
  return new vscode.Location(vscode.Uri.file(place.file), new vscode.Range(place.line, place.start, place.line, place.end));
}

/** @returns {[vscode.Uri, vscode.Diagnostic[]]} */
function entryFor(/** @type {import("./problems").Problem} */ problem) {
  const { uri, range } = locationOf(problem);
  return [uri, [Object.assign(new vscode.Diagnostic(range, problem.text, vscode.DiagnosticSeverity.Error), {
    source: "ki-emu",
    code: problem.code,
    relatedInformation: problem.related.map((place) => new vscode.DiagnosticRelatedInformation(locationOf(place), place.text)),
  })]];
}

class Checker {
  collection = vscode.languages.createDiagnosticCollection("ki-emu");
  /** By the file that was checked, since its problems may lie in headers. @type {Map<string, import("./problems").Problem[]>} */
  problems = new Map();
  /** @type {Map<string, AbortController>} */
  running = new Map();

  forget(/** @type {string} */ file) {
    this.running.get(file)?.abort();
    this.running.delete(file);
    this.show(file, []);
  }

  show(/** @type {string} */ file, /** @type {import("./problems").Problem[]} */ problems) {
    this.problems.set(file, problems);
    this.collection.clear();
    this.collection.set([...this.problems.values()].flat().map(entryFor));
  }

  async check(/** @type {vscode.TextDocument} */ { fileName: file, uri }) {
    this.running.get(file)?.abort();
    const controller = new AbortController();
    this.running.set(file, controller);
    const cwd = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? path.dirname(file);
    const program = settings(uri).get("path");
    const words = ["run", file, ...settings(uri).get("options"), "--format", "sarif"];
    // The status is not 0 if there are findings, so only the output tells whether the run worked.
    const [error, output] = await new Promise((resolve) =>
      execFile(program, words, { cwd, signal: controller.signal, maxBuffer: 1 << 28 }, (...all) => resolve(all)));
    if (controller.signal.aborted) return;
    this.running.delete(file);
    try {
      this.show(file, problemsIn(output, file, cwd));
    } catch (unreadable) {
      this.show(file, []);
      vscode.window.showErrorMessage(`'${program}' gave no verdict; see the setting ki-emu.path. ${(error ?? unreadable).message}`);
    }
  }

  async onSave(/** @type {vscode.TextDocument} */ document) {
    if (!languages.includes(document.languageId) || !settings(document.uri).get("checkOnSave")) return;
    if (hasLaunch(document.getText())) await this.check(document);
    else this.forget(document.fileName);
  }

  dispose() {
    for (const controller of this.running.values()) controller.abort();
    this.collection.dispose();
  }
}

/** Without a launch.json, F5 gives an empty configuration. @returns {vscode.DebugConfiguration | undefined} */
function resolveDebugConfiguration(/** @type {vscode.WorkspaceFolder | undefined} */ folder, /** @type {vscode.DebugConfiguration} */ given) {
  const program = given.program ?? vscode.window.activeTextEditor?.document.fileName;
  if (program === undefined) return undefined;
  return { type: "ki-emu", request: "launch", name: "Debug this kernel", cwd: folder?.uri.fsPath, ...given, program };
}

function activate(/** @type {vscode.ExtensionContext} */ context) {
  const checker = new Checker();
  context.subscriptions.push(
    checker,
    vscode.workspace.onDidSaveTextDocument((document) => checker.onSave(document)),
    vscode.workspace.onDidCloseTextDocument((document) => checker.problems.has(document.fileName) && checker.forget(document.fileName)),
    vscode.commands.registerTextEditorCommand("ki-emu.check", (editor) => checker.check(editor.document)),
    vscode.debug.registerDebugConfigurationProvider("ki-emu", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("ki-emu", {
      createDebugAdapterDescriptor: (session) =>
        new vscode.DebugAdapterExecutable(settings(session.workspaceFolder?.uri).get("path"), ["debug", "--dap"]),
    }));
}

module.exports = { activate };
