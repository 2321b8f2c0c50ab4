// Many drives: each participant's value by group and segment, and each drive's zones.
const PALETTE = ["#1f63b0", "#d9730d", "#2e8b57", "#c0262d", "#7a3fb0", "#8c564b", "#d65fa8", "#8a94a0", "#a8a520", "#17a2b8", "#33475b", "#f2c14e"];
const legend = { orientation: "h", y: 1.02, yanchor: "bottom" };

function drawDots({ title, unit, dots }) {
  const labels = [...new Set(dots.map((dot) => dot[0]))], groups = [...new Set(dots.map((dot) => dot[1]))];
  const traces = groups.map((group) => {
    const own = dots.filter((dot) => dot[1] === group);
    return {
      type: "box", name: asText(group), boxpoints: "all", pointpos: 0, jitter: 0.5, line: { width: 1 },
      marker: { size: 5 }, hoveron: "points", hoverinfo: "text",
      x: own.map((dot) => labels.indexOf(dot[0])), y: own.map((dot) => dot[3]),
      text: own.map(([, , who, value]) => asText(`${who}: ${value} ${unit}`)),
    };
  });
  return draw("dots", traces, {
    height: 380, boxmode: "group", colorway: PALETTE, showlegend: groups.length > 1, legend,
    xaxis: named(labels),
    yaxis: { title: { text: unit ? `${title}, ${unit}` : title }, automargin: true, fixedrange: true, rangemode: "tozero" },
  });
}

function drawDwell({ names, shares }) {
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const traces = shares.map(([zone, y]) => ({
    type: "bar", name: asText(zone), y, hoverinfo: "text",
    hovertext: y.map((share, index) => asText(`${names[index]}: ${zone} ${share} %`)),
    visible: mean(y) > 60 && shares.length > 1 ? "legendonly" : true,  // The road would dwarf the rest.
  }));
  return draw("dwell", traces, {
    height: 380, barmode: "stack", colorway: PALETTE, showlegend: true, legend: { ...legend, traceorder: "normal" },
    xaxis: named(names), yaxis: { ticksuffix: " %", automargin: true, fixedrange: true },
  });
}

const choice = document.getElementById("measure");
if (choice) choice.addEventListener("change", () => drawDots(data.dots[choice.selectedIndex]));
whenDrawn([
  choice && drawDots(data.dots[0]),
  ...(data.dwell.names.length ? [drawDwell(data.dwell), drawMatrix(data.matrix)] : []),
]);
