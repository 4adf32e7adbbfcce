// Turns ki-emu's SARIF into problems with places as an editor counts them: from 0, in UTF-16 units.
"use strict";

const path = require("node:path");
const { fileURLToPath } = require("node:url");

/** @typedef {{file: string, line: number, start: number, end: number, text: string}} Place */
/** @typedef {Place & {code?: string, related: Place[]}} Problem */

const lineEnd = Number.MAX_SAFE_INTEGER;

/** SARIF doubles braces. @returns {string} */
const textOf = (/** @type {{text: string}} */ message) => message.text.replace(/([{}])\1/g, "$1");

/** @returns {Place} */
function placeOf(/** @type {any} */ run, /** @type {any} */ location) {
  const { artifactLocation: artifact, region = {} } = location.physicalLocation;
  return {
    file: fileURLToPath(new URL(artifact.uri, run.originalUriBaseIds?.[artifact.uriBaseId]?.uri)),
    line: (region.startLine ?? 1) - 1,
    start: (region.startColumn ?? 1) - 1,
    end: region.endColumn === undefined ? lineEnd : region.endColumn - 1,
    text: textOf(location.message),
  };
}

/** The compiler's errors in a message, each on its whole line. @returns {Problem[]} */
function compileErrors(/** @type {string} */ text, /** @type {string} */ folder) {
  return [...text.matchAll(/^(.+?):(\d+):\d+: (?:fatal )?error: (.*)$/gm)].map(([, file, line, message]) => (
    { file: path.resolve(folder, file), line: Number(line) - 1, start: 0, end: lineEnd, text: message, related: [] }));
}

/** What has no place of its own goes to the first line of `file`. @returns {Problem[]} */
function problemsIn(/** @type {string} */ sarif, /** @type {string} */ file, /** @type {string} */ folder) {
  const run = JSON.parse(sarif).runs[0];
  const problem = (/** @type {any} */ entry) => {
    const [first, ...related] = [...entry.locations ?? [], ...entry.relatedLocations ?? []].map((each) => placeOf(run, each));
    return { ...first ?? { file, line: 0, start: 0, end: lineEnd }, text: textOf(entry.message), code: entry.ruleId, related };
  };
  const errors = run.invocations[0].toolExecutionNotifications.flatMap((/** @type {any} */ notification) => {
    const inSource = compileErrors(textOf(notification.message), folder);
    return inSource.length > 0 ? inSource : [problem(notification)];
  });
  return [...(run.results ?? []).map(problem), ...errors];
}

/** Whether a source says how it is to be launched. @returns {boolean} */
const hasLaunch = (/** @type {string} */ source) => /^\s*\/\/ *run:/m.test(source);

module.exports = { hasLaunch, problemsIn };
