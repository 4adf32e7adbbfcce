// A kernel's source, with the work of each line beside it.

function bytesText(bytes) {
  const power = Math.min(5, Math.floor(Math.log2(bytes) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${"KMGTP"[power - 1]}iB`;
}

// Those that would be empty are left out.
function profileColumns(profile) {
  const most = profile.lines.reduce((high, line) => Math.max(high, line.instructions), 0);
  const traffic = (space) => ["read", "written"].map(
      (way) => ({heading: `${space} ${way}`, value: (work) => work[way][space], text: bytesText}));
  return [
    {
      heading: "instructions",
      value: (work) => work.instructions,
      text: numberText,
      share: (value) => value / most,
      tone: () => "blue"
    },
    {
      heading: "lanes active",
      value: (work) => work.active_lanes,
      text: (value) => `${Math.floor(100 * value)}%`,
      share: (value) => value,
      tone: (value) => (value < 0.5     ? "red" :
                            value < 0.9 ? "orange" :
                                          "green"),
    },
    {heading: "barriers", value: (work) => work.barriers, text: numberText},
    ...Object.keys(profile.total.read).flatMap(traffic),
  ].filter((column) => column.value(profile.total));
}

function profilePanel(profile) {
  const columns = profileColumns(profile);
  const cell = (column, work) => {
    const value = work && column.value(work);
    if (!value) return html("td", {});
    const hasBar = column.share && work !== profile.total;
    return html("td", {
      class: hasBar ? `amount bar ${column.tone(value)}` : "amount",
      style: hasBar && `--share: ${100 * column.share(value)}%`
    },
                column.text(value));
  };
  const row = (work, line, text) =>
      html("tr", {class: work === profile.total && "total"}, columns.map((column) => cell(column, work)),
           html("td", {class: "line"}, line), html("td", {class: "code"}, text));
  const fileRows = (file) => {
    const lines = new Map(profile.lines.filter((line) => line.file === file.path).map((line) => [line.line, line]));
    return [
      html("tr", {}, columns.map((column) => html("th", {}, column.heading)), html("th", {}),
           html("th", {class: "path"}, file.path)),
      foldedRows(file, [...lines.keys()], columns.length + 2,
                 (number, text) => row(lines.get(number), `${number}`, text)),
    ];
  };
  const remark =
      [profile.launches > 1 && `${numberText(profile.launches)} launches`, "sums over all work-items", profile.note,
       ...profile.no_native_code_for.map((obstacle) => `no native code for ${obstacle}`)];
  return panel("source profile",
               [`Profile of kernel ${profile.kernel}`, html("small", {}, remark.filter(Boolean).join("; "))],
               html("div", {class: "scroll"},
                    html("table", {}, profile.files.map((index) => fileRows(data.files[index])),
                         profile.lines.filter((line) => line.file === "").map((line) => row(line, "", "(no line)")),
                         row(profile.total, "", "total"))));
}
