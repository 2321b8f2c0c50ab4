// What both reports draw with.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const BLUES = [[0, "#f4f8fc"], [1, "#4b8fd6"]];

// Plotly reads tags in text, and a user's words must stay words.
function asText(words) {
  return words.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function draw(id, traces, layout) {
  const font = { family: "system-ui, sans-serif", size: 12, color: "#1d2733" };
  const margin = { l: 10, r: 10, t: 10, b: 10 };
  // Listed one by one, since Plotly's own set may hold a button that uploads the figure.
  const modeBarButtons = [["toImage", "zoom2d", "pan2d", "zoomIn2d", "zoomOut2d"]];
  const config = { responsive: true, displaylogo: false, doubleClick: false, showTips: false, modeBarButtons };
  return Plotly.react(id, traces, { font, margin, showlegend: false, ...layout }, config);
}

// An axis of rows or columns that are numbered from zero.
function named(names, more) {
  const ticks = { tickvals: names.map((_, index) => index), ticktext: names.map(asText) };
  return { ...ticks, ticks: "", showgrid: false, zeroline: false, automargin: true, fixedrange: true, ...more };
}

function drawMatrix({ zones, counts }) {
  if (!zones.length) {
    document.getElementById("matrix").textContent = "No transition was seen.";
    return;
  }
  const z = counts.map((row) => {
    const total = row.reduce((sum, count) => sum + count);
    return row.map((count) => (count ? count / total : null));
  });
  const trace = {
    type: "heatmap", z, zmin: 0, zmax: 1, colorscale: BLUES, showscale: false, xgap: 2, ygap: 2,
    text: counts.map((row) => row.map((count) => (count ? String(count) : ""))),
    texttemplate: zones.length <= 20 ? "%{text}" : "", textfont: { color: "#1d2733" },
    customdata: zones.map((from) => zones.map((to) => asText(`${from} → ${to}`))),
    hovertemplate: "%{customdata}: %{text} (%{z:.0%})<extra></extra>", hoverongaps: false,
  };
  return draw("matrix", [trace], {
    height: 380,
    xaxis: named(zones, { title: { text: "to" } }),
    yaxis: named(zones, { title: { text: "from", standoff: 12 }, autorange: "reversed" }),
  });
}

function whenDrawn(figures) {
  Promise.all(figures).then(() => { document.body.dataset.drawn = performance.now(); });
}
