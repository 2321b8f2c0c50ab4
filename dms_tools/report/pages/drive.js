// One drive: the timeline, which is binned afresh for each zoom, the cabin, and the video.
const COLUMNS = 1100, MARKS_IN_A_ROW = 110, UNKNOWN = 255, MOST_FIXATIONS = 120, MOST_LABELS = 12, AROUND_S = 5;
const COLOURS = {
  road: "#2e8b57", driving: "#1f63b0", away: "#d9730d", closed: "#7a3fb0", lost: "#8a94a0",
  ready: "#2e8b57", not_ready: "#c0262d", unknown: "#8a94a0",
  log: "#aab2bc", info: "#1f63b0", warning: "#d9730d", urgent: "#c0262d",
};
const line = data.timeline, video = document.getElementById("video");
const timeline = document.getElementById("timeline");

function bytes(packed) {
  const text = atob(packed), values = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) values[index] = text.charCodeAt(index);
  return values;
}
const cells = {};
for (const lane of ["zone", "readiness", "lids", "speed"]) cells[lane] = line[lane] && bytes(line[lane]);
const cellS = line.duration / cells.zone.length;

function clock(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals)), minutes = Math.floor(rounded / 60);
  const rest = (rounded - 60 * minutes).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  const hours = `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  return `${line.duration >= 3600 ? hours : minutes}:${rest}`;
}

function timeAxis([from, to]) {
  const steps = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200];
  const step = steps.find((each) => (to - from) / each <= 12) || 3600 * Math.ceil((to - from) / 43200);
  const tickvals = [];
  for (let index = Math.ceil(Math.max(0, from) / step); index * step <= to; index++) tickvals.push(index * step);
  const ticktext = tickvals.map((at) => clock(at, step < 1 ? 1 : 0));
  return { range: [from, to], tickvals, ticktext, automargin: true, zeroline: false, showgrid: false };
}

// The cells' indices at which the columns of this stretch begin, and the last one ends.
function binEdges([from, to]) {
  const first = Math.min(cells.zone.length - 1, Math.max(0, Math.floor(from / cellS)));
  const stop = Math.max(first + 1, Math.min(cells.zone.length, Math.ceil(to / cellS)));
  const count = Math.min(COLUMNS, stop - first);
  return Array.from({ length: count + 1 }, (_, index) => first + Math.round(index * (stop - first) / count));
}

// A row for each value, as dark as its share of the column, so that no short glance drops out.
function shareRows(values, rows, edges) {
  const shares = rows.map(() => new Array(edges.length - 1).fill(0));
  for (let column = 0; column < edges.length - 1; column++) {
    const weight = 1 / (edges[column + 1] - edges[column]);
    for (let index = edges[column]; index < edges[column + 1]; index++) {
      if (values[index] !== UNKNOWN) shares[values[index]][column] += weight;
    }
  }
  const x = edges.map((edge) => edge * cellS);
  return rows.map(([name, kind], row) => ({
    type: "heatmap", x, y: [row - 0.42, row + 0.42], z: [shares[row].map((share) => share || null)],
    zmin: 0, zmax: 1, colorscale: [[0, `${COLOURS[kind]}44`], [1, COLOURS[kind]]], showscale: false,
    hoverongaps: false, hovertemplate: `${asText(name)}<extra></extra>`,
  }));
}

// Each column's mean, over a band from its least to its most, so that no blink drops out.
function curve(values, scale, unit, edges) {
  const x = [], lows = [], highs = [], means = [];
  for (let column = 0; column < edges.length - 1; column++) {
    let least = UNKNOWN, most = 0, sum = 0, count = 0;
    for (let index = edges[column]; index < edges[column + 1]; index++) {
      if (values[index] === UNKNOWN) continue;
      least = Math.min(least, values[index]);
      most = Math.max(most, values[index]);
      sum += values[index];
      count++;
    }
    x.push((edges[column] + edges[column + 1]) / 2 * cellS);
    lows.push(count ? least * scale : 0);
    highs.push(count ? most * scale : 0);
    means.push(count ? sum / count * scale : null);
  }
  const band = { type: "scatter", mode: "none", x, hoverinfo: "skip" };
  return [{ ...band, y: lows }, { ...band, y: highs, fill: "tonexty", fillcolor: "#d5dde6" }, {
    type: "scatter", mode: "lines", x, y: means, line: { width: 1, color: "#33475b" },
    hovertemplate: `%{y:.0f} ${unit}<extra></extra>`,
  }];
}

// One path for them all: as a trace, each bar would be an element of its own.
function bars(spans, colour, width) {
  const path = spans.map(([start, end, row]) => `M${start},${row}L${end},${row}`).join("");
  return { type: "path", path, layer: "below", line: { color: colour, width } };
}

const eventTypes = [...new Set(line.events.map((event) => event[3]))];
const eventTraces = ([from, to]) => ["log", "info", "warning", "urgent"].flatMap((level) => {
  const shown = line.events.filter((event) => event[4] === level && event[1] <= to && event[2] >= from);
  // Marks that would hide each other only slow the page.
  const place = (event) => `${event[3]} ${Math.floor(event[1] / (to - from) * MARKS_IN_A_ROW)}`;
  const events = [...new Map(shown.map((event) => [place(event), event])).values()];
  const row = (event) => eventTypes.indexOf(event[3]);
  return [bars(shown.map((event) => [event[1], event[2], row(event)]), COLOURS[level], 4), {
    type: "scatter", mode: "markers", x: events.map((event) => event[1]), y: events.map(row), customdata: events,
    marker: { color: COLOURS[level], size: 9, symbol: "diamond" }, cliponaxis: true, hoverinfo: "text",
    hovertext: events.map(([, start, , type, , detail]) => asText(`${clock(start, 1)} ${level} ${type} ${detail}`)),
  }];
});
const labels = [...new Set(line.spans.map((span) => span[2]))].slice(0, MOST_LABELS);
const labelled = line.spans.map(([start, end, label]) => [start, end, labels.indexOf(label)]);

function lanes(range) {
  const edges = binEdges(range);
  const rowsLane = (title, names, traces) => (
    { title, pixels: 17 * names.length, axis: named(names, { range: [names.length - 0.5, -0.5] }), traces });
  const curveLane = (title, traces, axis) => (
    { title, pixels: 56, axis: { fixedrange: true, nticks: 3, zeroline: false, ...axis }, traces });
  const firsts = (rows) => rows.map(([name]) => name);
  const spoken = eventTypes.map((type) => type.replaceAll("_", " "));
  return [
    rowsLane("Zone", firsts(line.zones), shareRows(cells.zone, line.zones, edges)),
    cells.lids && curveLane("Lids, % open", curve(cells.lids, 1, "% open", edges), { range: [-4, 104] }),
    cells.speed && curveLane("Speed, km/h", curve(cells.speed, line.kmhPerStep, "km/h", edges), { rangemode: "tozero" }),
    rowsLane("Warnings", spoken.length ? spoken : ["none"], eventTraces(range)),
    rowsLane("Readiness", firsts(line.states), shareRows(cells.readiness, line.states, edges)),
    labels.length && rowsLane("Segments", labels, [bars(labelled.filter((span) => span[2] >= 0), "#33475b", 9), { type: "scatter" }]),
  ].filter(Boolean);
}

function drawTimeline(range, moment) {
  const shown = lanes(range), gap = 24, traces = [], annotations = [], shapes = [], axes = {};
  const total = shown.reduce((sum, lane) => sum + lane.pixels + gap, 0);
  let top = total;
  shown.forEach((lane, index) => {
    const number = index ? index + 1 : "";
    top -= gap;
    axes[`yaxis${number}`] = { ...lane.axis, domain: [(top - lane.pixels) / total, top / total] };
    annotations.push({
      text: `<b>${lane.title}</b>`, xref: "paper", yref: "paper", x: 0, y: top / total,
      xanchor: "left", yanchor: "bottom", showarrow: false,
    });
    for (const part of lane.traces) {
      if (part.type !== "path") traces.push({ ...part, yaxis: `y${number}` });
      else if (part.path) shapes.push({ ...part, yref: `y${number}` });
    }
    top -= lane.pixels;
  });
  if (moment !== undefined) {
    shapes.push({ type: "line", yref: "paper", x0: moment, x1: moment, y0: 0, y1: 1, line: { width: 1, dash: "dot" } });
  }
  return draw(timeline, traces, {
    ...axes, xaxis: { ...timeAxis(range), anchor: `y${shown.length}` }, annotations, shapes,
    height: total + 40, margin: { l: 120, r: 20, t: 10, b: 30 }, hovermode: "closest",
    dragmode: timeline.layout ? timeline.layout.dragmode : "zoom",
  });
}

const path = data.cabin.scanpath && {
  start: new Float32Array(bytes(data.cabin.scanpath.start).buffer),
  yaw: new Int8Array(bytes(data.cabin.scanpath.yaw).buffer),
  pitch: new Int8Array(bytes(data.cabin.scanpath.pitch).buffer),
};

function scanpath([from, to]) {
  const within = [];
  path.start.forEach((at, index) => { if (from <= at && at <= to) within.push(index); });
  return within.length > MOST_FIXATIONS ? [] : [{
    type: "scatter", mode: "lines+markers", name: "scanpath", hoverinfo: "text",
    x: within.map((index) => path.yaw[index]), y: within.map((index) => path.pitch[index]),
    hovertext: within.map((index) => clock(path.start[index], 1)),
    line: { color: "#1f63b0", width: 1 }, marker: { size: 5 },
  }];
}

function drawCabin(range) {
  const { zones, heat } = data.cabin, traces = [];
  if (heat) {
    const z = heat.seconds.map((row) => row.map((seconds) => (seconds ? Math.log10(seconds) : null)));
    const tickvals = [-2, -1, 0, 1, 2, 3, 4];
    traces.push({
      type: "heatmap", x: heat.yaws, y: heat.pitches, z, customdata: heat.seconds, hoverongaps: false,
      colorscale: [[0, "#fdeec2"], [0.5, "#f59b3d"], [1, "#a50f15"]],
      colorbar: { thickness: 10, len: 0.8, outlinewidth: 0, tickvals, ticktext: tickvals.map((power) => `${10 ** power} s`) },
      hovertemplate: "%{x}°, %{y}°: %{customdata} s<extra></extra>",
    });
  }
  if (path && range) traces.push(...scanpath(range));
  const within = (value, low, high) => Math.min(high, Math.max(low, value));
  const boxes = zones.map((zone) => (
    { ...zone, yaw: zone.yaw.map((deg) => within(deg, -100, 100)), pitch: zone.pitch.map((deg) => within(deg, -70, 40)) }));
  const shapes = boxes.map(({ yaw, pitch, share }) => ({
    type: "rect", x0: yaw[0], x1: yaw[1], y0: pitch[0], y1: pitch[1], line: { width: 1, color: "#8a94a0" },
    fillcolor: `rgba(240, 130, 40, ${heat ? 0 : 0.8 * (share || 0) ** 0.35})`,
  }));
  const annotations = boxes.map(({ name, yaw, pitch, share }) => ({
    text: asText(name).replaceAll("_", "<br>") + (heat || !share ? "" : `<br>${(100 * share).toFixed(1)} %`),
    x: (yaw[0] + yaw[1]) / 2, y: pitch[0], yanchor: "bottom", borderpad: 0, showarrow: false, font: { size: 9 },
  }));
  const axis = { showgrid: false, zeroline: false, automargin: true, fixedrange: true, ticksuffix: "°" };
  return draw("cabin", traces, {
    height: 380, shapes, annotations,
    xaxis: { ...axis, range: [101, -101], title: { text: "left · yaw · right" } },
    yaxis: { ...axis, range: [-71, 41], title: { text: "pitch" } },
  });
}

// With no range, the whole drive.
function zoom(range, moment) {
  return Promise.all([drawTimeline(range || [0, line.duration], moment), drawCabin(range)]);
}

function goTo(onset, start, end) {
  if (video) video.currentTime = start;
  for (const row of document.querySelectorAll("#events tbody tr")) {
    row.classList.toggle("chosen", Number(row.dataset.start) === start);
  }
  zoom([Math.max(0, onset - AROUND_S), Math.min(line.duration, end + AROUND_S)], start);
}

for (const row of document.querySelectorAll("#events tbody tr")) {
  row.addEventListener("click", () => goTo(...["onset", "start", "end"].map((key) => Number(row.dataset[key]))));
}
whenDrawn([drawMatrix(data.matrix), zoom().then(() => {
  timeline.on("plotly_relayout", (change) => {
    if ("xaxis.range[0]" in change || "xaxis.range[1]" in change) zoom([...timeline.layout.xaxis.range]);
  });
  timeline.on("plotly_doubleclick", () => zoom());
  timeline.on("plotly_click", ({ points: [point] }) => {
    if (point.customdata) goTo(...point.customdata);
    else if (video) video.currentTime = point.x;
  });
})]);
