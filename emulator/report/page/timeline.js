// One group's run: its items lie side by side, and time goes down through the barriers that they all pass.

const tones = ["red", "blue", "green", "orange", "purple", "teal"];
const maxRowsOfAKind = tones.length;
const maxColumnsWithoutCloseUp = 64;
const closeUpColumns = 24;
const axisHeight = 24;
const rowHeights = {
  start: 20,
  end: 20,
  barrier: 24,
  folded: 24,
  event: 42,
  longEvent: 60
};
const maxShortCaption = 42;

const itemsOf = (row) => row.items.flatMap(([first, count]) => sequence(first, count));

function itemName(item, size) {
  return product(size) === size[0] ? `${item}` : `(${unravel(item, size).slice(0, size[2] > 1 ? 3 : 2)})`;
}

function barrierRows(timeline, events) {
  const rows = [];
  let passed = 0;
  const steps = [
    ...events.map((event) => ({...event, before: event.moment[0]})),
    ...timeline.barriers.map((barrier) => ({...barrier, kind: "barrier", before: barrier.number})),
    {before: timeline.meetings},
  ];
  for (const step of steps.sort((a, b) => a.before - b.before)) {
    if (step.before > passed) rows.push({kind: "folded", text: counted(step.before - passed, "more barrier")});
    if (step.kind) rows.push(step);
    passed = step.before + (step.kind === "barrier" ? 1 : 0);
  }
  return rows;
}

// Those past the number of colours share the last row.
function limited(rows) {
  if (rows.length <= maxRowsOfAKind) return rows;
  const rest = rows.slice(maxRowsOfAKind - 1);
  const items = rest.flatMap((row) => row.items);
  const text = `${counted(sum(items.map((run) => run[1])), "item")} in ${rest.length} other places`;
  return [...rows.slice(0, maxRowsOfAKind - 1), {text, items, state: "running"}];
}

function timelineRows(timeline) {
  const when = ([earliest, latest] = []) =>
      earliest === latest ? "" : `, here or up to ${counted(latest - earliest, "barrier")} later`;
  const sides = timeline.sides.map((side, i) => ({...side, kind: "side", tone: tones[i], when: when(side.moment)}));
  const faults = timeline.faults.map((fault) => ({...fault, kind: "fault", tone: tones[0]}));
  const parties = limited(timeline.parties).map((party, i) => ({...party, kind: "party", tone: tones[i]}));
  const rows = [
    {kind: "start", text: "start"},
    ...barrierRows(timeline, [...sides.filter((side) => side.moment), ...faults]),
    ...limited(timeline.partings).map((parting) => ({...parting, kind: "parting", tone: "plain"})),
    // Those that have left come first, so that the eye ends at the barrier.
    ...parties.filter((party) => party.state === "left"),
    ...parties.filter((party) => party.state !== "left"),
    ...(parties.length ? [] : [{kind: "end", text: "no further barrier is passed"}]),
    ...sides.filter((side) => side.group),
  ];
  let top = axisHeight;
  for (const row of rows) {
    row.height = rowHeights[row.kind] ??
        ((row.text + (row.when ?? "")).length > maxShortCaption ? rowHeights.longEvent : rowHeights.event);
    row.top = top;
    row.middle = top + row.height / 2;
    top += row.height;
  }
  return rows;
}

function rowCaption(row) {
  const place = row.lines && html("span", {class: "place", title: row.file}, `line ${row.lines.join(" via ")}`);
  const attributes = {class: `caption ${row.kind} ${row.tone ?? ""}`, style: `height: ${row.height}px`};
  if (row.kind === "barrier")
    return html("div", {...attributes, title: row.source},
                html("div", {}, `#${numberText(row.number + 1)} ${row.text} `, place));
  const text = row.text + (row.when ?? "");
  return html("div", {...attributes, title: text}, html("div", {class: "what"}, text),
              place && html("div", {}, place, " ", html("code", {}, row.source.trim())));
}

// Draws rows over some of a group's items. A column that is null stands for items that are left out.
class Plot {
  constructor(rows, size, columns) {
    Object.assign(this, {rows, size, columns});
    this.isCoarse = columns.length > maxColumnsWithoutCloseUp;
  }

  x(column) { return `${(100 * column) / this.columns.length}%`; }

  // A few narrow runs are widened, since one item in a thousand would not be seen.
  strips(items, top, bottom, kind) {
    const wanted = new Set(items);
    const runs = [];
    this.columns.forEach((item, column) => {
      if (!wanted.has(item)) return;
      if (this.isCoarse && runs.at(-1)?.end === column)
        ++runs.at(-1).end;
      else
        runs.push({first: column, end: column + 1});
    });
    const least = this.isCoarse && runs.length <= 16 ? this.columns.length / 120 : 0;
    return runs.map(({first, end}) => {
      const width = this.isCoarse ? Math.max(end - first, least) : 0.76;
      return svg(
          "rect",
          {class: kind, x: this.x((first + end - width) / 2), width: this.x(width), y: top, height: bottom - top},
          !this.isCoarse && svg("title", {}, `item ${itemName(this.columns[first], this.size)}`));
    });
  }

  across(y, kind) { return svg("line", {class: kind, x1: 0, x2: "100%", y1: y, y2: y}); }

  axis() {
    const longest = itemName(this.columns.at(-1), this.size).length;
    const step = 2 ** Math.ceil(Math.log2(Math.max(1, (this.columns.length * Math.max(longest, 2)) / 32)));
    return this.columns.map((item, column) => {
      const isBesideGap = this.columns[column - 1] === null || this.columns[column + 1] === null;
      const text = item === null ? "…" : item % step === 0 && !isBesideGap && itemName(item, this.size);
      return text && svg("text", {class: "tick", x: this.x(column + 0.5), y: axisHeight - 6}, text);
    });
  }

  // An async copy is made by no item in particular.
  centreOf(side) {
    const column = side.items.length ? this.columns.indexOf(side.items[0][0]) : (this.columns.length - 1) / 2;
    return column < 0 ? null : this.x(column + 0.5);
  }

  race() {
    const sides = this.rows.filter((row) => row.kind === "side" && this.centreOf(row));
    const [a, b] = sides;
    return [
      b && svg("line", {class: "link", x1: this.centreOf(a), y1: a.middle, x2: this.centreOf(b), y2: b.middle}),
      sides.map((side) => svg("g", {class: `access ${side.tone}`},
                              svg("circle", {cx: this.centreOf(side), cy: side.middle, r: 10}),
                              svg("text", {x: this.centreOf(side), y: side.middle + 4}, side.writes ? "W" : "R"))),
    ];
  }

  draw() {
    const everyone = this.columns.filter((item) => item !== null);
    const start = this.rows[0].middle;
    const first = this.rows.find((row) => ["parting", "party", "end"].includes(row.kind));
    const split = first.kind === "party" ? first.top - 6 : first.middle;
    const shapes = {
      barrier: (row) => this.across(row.middle, "passed"),
      folded: (row) => [-5, 0, 5].map((offset) => this.across(row.middle + offset, "folded")),
      parting: (row) => this.across(row.middle, "branch"),
      fault: (row) => this.strips(itemsOf(row), row.middle - 8, row.middle + 8, `solid ${row.tone}`),
      side: (row) => row.group ?
          [this.across(row.top, "branch"), this.strips(everyone, row.top + 6, row.top + row.height, "lane")] :
          this.strips(itemsOf(row), start, split, `trail ${row.tone}`),
      party: (row) => [row.state === "waiting" && this.across(row.middle + 3, `unmet ${row.tone}`),
                       this.strips(itemsOf(row), split, row.middle, `trail ${row.tone}`),
                       row.state !== "running" &&
                           this.strips(itemsOf(row), row.middle, row.middle + (row.state === "left" ? 2 : 7),
                                       `solid ${row.tone}`),
    ],
    };
    const last = this.rows.at(-1);
    return svg("svg", {height: last.top + last.height, role: "img", "aria-label": "items against barriers"},
               this.axis(), this.strips(everyone, start, split, "lane"),
               this.rows.map((row) => shapes[row.kind]?.(row)), this.race());
  }
}

// The items around one or two that matter.
function columnsAround(focus, items) {
  const around = (item, count) => sequence(Math.max(0, Math.min(Math.round(item - count / 2), items - count)), count);
  const [low, high] = [Math.min(...focus), Math.max(...focus)];
  if (high - low < closeUpColumns - 4) return around((low + high) / 2, closeUpColumns);
  return [...around(low, closeUpColumns / 2), null, ...around(high, closeUpColumns / 2)];
}

// The racing pair, the first item at fault, or the first place where neighbours differ.
function focusOf(rows) {
  const pair = rows.filter((row) => row.kind === "side" && row.items.length);
  if (pair.length) return pair.map((side) => side.items[0][0]);
  const starts = rows.filter((row) => ["party", "fault"].includes(row.kind)).map((row) => row.items[0][0]);
  return [starts.sort((a, b) => a - b).find((item) => item > 0) ?? 0];
}

function timelinePanel(timeline, rows) {
  const items = product(timeline.size);
  const plot = (columns) => new Plot(rows, timeline.size, columns).draw();
  const whole = html("div", {class: "plot"}, plot(sequence(0, items)));
  const closeUp = items > maxColumnsWithoutCloseUp && html("div", {class: "plot close-up"});
  if (closeUp) {
    const look = (focus) => closeUp.replaceChildren(plot(columnsAround(focus, items)));
    const lookAtPointer = (event) => {
      const box = whole.firstChild.getBoundingClientRect();
      look([(items * (event.clientX - box.left)) / box.width]);
    };
    fill(whole, {click: lookAtPointer, class: "plot zoomable"}, []);
    look(focusOf(rows));
  }
  const hint = `${counted(items, "item")} across, time downwards` +
      (closeUp ? "; click the left picture to move the close-up" : "");
  return panel("timeline", [`Timeline of ${timeline.name}`, html("small", {}, hint)],
               html("div", {class: "scroll"},
                    html("div", {class: "plots"},
                         html("div", {class: "captions", style: `padding-top: ${axisHeight}px`}, rows.map(rowCaption)),
                         whole, closeUp)));
}
