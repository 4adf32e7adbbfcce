// The whole page. Its address holds the chosen finding and timeline, as in #2.5, so that it can be passed on.

const findings = [...data.findings, ...data.stops];

function header() {
  const count = data.findings.length + data.omitted;
  const verdict = count ? counted(count, "finding") : data.error ? "incomplete" : "clean";
  const hidden = [data.omitted && `${data.omitted} not shown`, data.suppressed && `${data.suppressed} suppressed`];
  document.title = `ki-emu: ${verdict}`;
  return html(
      "header", {},
      html("h1", {}, "ki-emu ", html("span", {class: `badge ${verdict === "clean" ? "green" : "red"}`}, verdict),
           html("small", {}, [data.work, ...hidden].filter(Boolean).join("; "))),
      data.error && html("pre", {class: "panel error"}, data.error));
}

function findingList(chosen) {
  const entry = (finding, i) => {
    const [label] = finding.locations;
    return html("a", {href: `#${i + 1}`, "aria-current": i === chosen && "true"}, html("b", {}, finding.kind),
                html("span", {}, finding.message), label && html("code", {}, `${label.file}:${label.line}`));
  };
  return html("nav", {class: "panel"}, findings.map(entry));
}

function notesPanel(finding, isOfOtherGroup) {
  const notes =
      Object.entries(finding.notes)
          .map(([topic,
                 text]) => [html("dt", {}, topic), html("dd", {class: topic === "help" ? "prose" : undefined}, text)]);
  const heading = ["Notes", isOfOtherGroup && html("small", {}, `on ${finding.timelines[0].name}`)];
  return notes.length > 0 && panel("notes", heading, html("dl", {}, notes));
}

function findingView(index, chosen) {
  const finding = findings[index];
  const timeline = finding.timelines?.[chosen];
  const rows = timeline ? timelineRows(timeline) : [];
  // A label has the colour of its row in the timeline.
  const labels =
      (timeline ?? finding).labels.map((label, i) => ({
                                         ...label,
                                         tone: rows.find((row) => row.tone && label.text.startsWith(row.text))?.tone ??
                                             (i === 0 ? "red" : "plain")
                                       }));
  const choose = (other) => (location.hash = `${index + 1}.${other + 1}`);
  return html("article", {},
              html("h2", {}, html("span", {class: "kind"}, finding.kind), " ", (timeline ?? finding).message),
              timeline && timelinePanel(timeline, rows),
              html("div", {class: "columns"},
                   html("div", {}, annotatedSources(finding, labels), notesPanel(finding, chosen > 0)),
                   finding.map && mapPanel(finding, chosen, choose)));
}

function showChosen() {
  const [finding, timeline] = location.hash.slice(1).split(".").map((number) => number - 1);
  const index = findings[finding] ? finding : 0;
  const hadFocus = document.activeElement.tagName === "SELECT";
  chosenPart.replaceChildren();
  fill(chosenPart, {}, [
    findings.length > 1 && findingList(index),
    findings.length > 0 && findingView(index, findings[index].timelines?.[timeline] ? timeline : 0),
  ]);
  if (hadFocus) chosenPart.querySelector("select")?.focus({preventScroll: true});
}

const chosenPart = html("div", {});
document.body.append(header(), html("main", {}, chosenPart, data.profiles.map(profilePanel)));
showChosen();
addEventListener("hashchange", showChosen);
