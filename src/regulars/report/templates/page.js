"use strict";

const charts = [...document.querySelectorAll(".chart")];

function draw(chart) {
  const width = chart.clientWidth;
  if (!width || chart.layout?.width === width) return;
  const { data, layout } = JSON.parse(chart.dataset.figure);
  // Plotly spaces ticks for labels that may turn on their side, and these stay level.
  if (width < 400 && layout.xaxis.tickangle === 0) {
    layout.xaxis.nticks = layout.yaxis.ticktext ? 3 : 4;
  }
  Plotly.react(chart, data, { ...layout, width }, { displayModeBar: false, doubleClick: false });
}

// One chart at a time, so that the page can be read and scrolled meanwhile.
const sizes = new ResizeObserver((changed) => {
  for (const { target } of changed) setTimeout(draw, 0, target);
});
for (const chart of charts) sizes.observe(chart);

// No script runs once a page is being laid out for paper, so give it the paper's width first.
addEventListener("beforeprint", () => {
  document.body.classList.add("paper");
  charts.forEach(draw);
});
addEventListener("afterprint", () => {
  document.body.classList.remove("paper");
  charts.forEach(draw);
});

document.getElementById("what-if")?.addEventListener("input", ({ currentTarget: form }) => {
  const chosen = `${form.elements.sensitivity.value} ${form.elements.influence.value}`;
  for (const plan of form.querySelectorAll(".plan")) plan.hidden = plan.dataset.plan !== chosen;
});
