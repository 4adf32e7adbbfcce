// The groups of a launch. They lie in rows of `width`, and each cell of the map is a `tile` of them.

function mapPanel({map, timelines}, chosen, choose) {
  const total = product(map.groups);
  const [tileWidth, tileHeight] = map.tile;
  const columns = Math.ceil(map.width / tileWidth);
  const rows = Math.ceil(map.affected.length / columns);
  const placeOf = (cell) => ({x: cell % columns, y: Math.floor(cell / columns)});
  const distance = (a, b) => Math.hypot(placeOf(a).x - placeOf(b).x, placeOf(a).y - placeOf(b).y);
  const nearestTo = (cell) => timelines.reduce(
      (best, any, i) => (distance(any.cell, cell) < distance(timelines[best].cell, cell) ? i : best), 0);
  const gap = columns > 32 || rows > 32 ? 0 : 0.06;

  const square = (affected, cell) => {
    const {x, y} = placeOf(cell);
    const first = y * tileHeight * map.width + x * tileWidth;
    const width = Math.min(tileWidth, map.width - x * tileWidth, total - first);
    const groups = width * Math.min(tileHeight, Math.ceil(total / map.width) - y * tileHeight);
    const name = `(${unravel(first, map.groups)})`;
    const title =
        groups === 1 ? `group ${name}` : `${numberText(affected)} of the ${numberText(groups)} groups from ${name}`;
    const attributes = {
      class: affected ? "affected" : "lane",
      x: x + gap,
      y: y + gap,
      width: 1 - 2 * gap,
      height: 1 - 2 * gap,
      "fill-opacity": affected > 0 && 0.6 + (0.4 * affected) / groups,
      click: affected > 0 && (() => choose(nearestTo(cell))),
    };
    return svg("rect", attributes, svg("title", {}, title));
  };
  const dot = (timeline, i) => {
    const {x, y} = placeOf(timeline.cell);
    const radius = i === chosen ? Math.max(0.3, columns / 50, rows / 50) : Math.max(0.12, gap ? 0 : 0.3);
    return svg("circle", {class: i === chosen ? "chosen" : "kept", cx: x + 0.5, cy: y + 0.5, r: radius});
  };

  const options = timelines.map((timeline, i) => html("option", {selected: i === chosen && ""}, timeline.name));
  const affected = sum(map.affected);
  const remarks = [
    tileWidth * tileHeight > 1 &&
        `A cell is ${counted(tileWidth * tileHeight, "group")}, and stronger the more of them are affected.`,
    timelines.length < affected && "Only the marked groups have timelines; a click chooses the nearest.",
  ].filter(Boolean);
  const style = `max-width: ${Math.min(columns * 28, (columns * 340) / rows)}px`;
  const picture = svg("svg", {viewBox: `0 0 ${columns} ${rows}`, style, role: "img", "aria-label": "affected groups"},
                      map.affected.map(square), timelines.map(dot));
  const chooser = html("select", {change: (event) => choose(event.target.selectedIndex)}, options);
  return panel("map", `${numberText(affected)} of ${counted(total, "group")} affected`, picture,
               html("label", {}, "Timeline of ", chooser), remarks.length > 0 && html("p", {}, remarks.join(" ")));
}
