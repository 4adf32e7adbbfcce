// Source files as tables, with the stretches that nothing is said about folded.

const contextLines = 6;

function linesOf(file) { return file.text === "" ? [] : file.text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/); }

// `rowsFor(number, text)` gives the rows of a line. A line in `marked` is shown even if the file's text is not at hand.
function foldedRows(file, marked, columns, rowsFor) {
  const lines = linesOf(file);
  const rowsOf = (first, end) => sequence(first, end - first).map((number) => rowsFor(number, lines[number - 1] ?? ""));
  const rows = [];
  let next = 1;
  const showUpTo = (end) => {
    rows.push(rowsOf(next, Math.max(next, end)));
    next = Math.max(next, end);
  };
  const foldUpTo = (end) => {
    const first = next;
    if (end - first <= contextLines) return showUpTo(end);
    const unfold = () => fold.replaceWith(fill(document.createDocumentFragment(), {}, rowsOf(first, end)));
    const button = html("button", {click: unfold}, `show ${counted(end - first, "line")}`);
    const fold = html("tr", {class: "fold"}, html("td", {colspan: columns}, button));
    rows.push(fold);
    next = end;
  };
  for (const line of [...new Set(marked)].sort((a, b) => a - b)) {
    if (line > lines.length || line === 0) {
      rows.push(rowsOf(line, line + 1));
      continue;
    }
    foldUpTo(line - contextLines);
    showUpTo(Math.min(line + contextLines, lines.length) + 1);
  }
  foldUpTo(lines.length + 1);
  return rows;
}

// Where labels overlap, the first one gives the colour.
function underlined(text, labels) {
  const cuts = [...new Set([0, text.length, ...labels.flatMap((label) => [label.begin, label.end])])];
  return cuts.sort((a, b) => a - b).map((cut, i) => {
    const part = text.slice(cut, cuts[i + 1]);
    const label = labels.find((any) => any.begin <= cut && cut < any.end);
    return label ? html("mark", {class: label.tone}, part) : part;
  });
}

function annotatedFile(file, labels) {
  const rowsFor = (number, text) => {
    const own = labels.filter((label) => label.line === number);
    const remark = (label) =>
        html("tr", {class: "remark"}, html("td", {}),
             html("td", {},
                  html("div", {},
                       html("span", {class: "indent"}, text.slice(0, Math.min(label.begin, 40)).replace(/[^\t]/g, " ")),
                       html("span", {class: `label ${label.tone}`}, label.text))));
    return [
      html("tr", {}, html("td", {class: "line"}, `${number}`), html("td", {class: "code"}, underlined(text, own))),
      own.map(remark),
    ];
  };
  const rows = foldedRows(file, labels.map((label) => label.line), 2, rowsFor);
  return panel("source", file.path, html("div", {class: "scroll"}, html("table", {}, rows)));
}

function annotatedSources(finding, labels) {
  const files = finding.files.map((index) => data.files[index]);
  return [...new Set(labels.map((label) => label.file))].map(
      (path) => annotatedFile(files.find((file) => file.path === path) ?? {path, text: ""},
                              labels.filter((label) => label.file === path)));
}
