// Demand, replicas, cost and breaches on one axis of time.
"use strict";

const FIRST_LINES = 3, DAY = 86400;
const lineChoices = new Map();

function clock(second, options) {
  return new Date(1000 * (report.start + second)).toLocaleString("en-GB", {timeZone: "UTC", ...options});
}

function timeAxis(labelled) {
  const steps = [1, 5, 15, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600,
                 ...[1, 2, 7, 14, 30, 61, 91, 182, 365, 730].map(days => days * DAY)];
  const step = steps.find(each => report.duration / each <= 10), values = [], round = Math.min(step, DAY);
  for (let at = Math.ceil(report.start / round) * round - report.start; at <= report.duration; at += step)
    values.push(at);
  const date = step > 14 * DAY ? {day: "numeric", month: "short", year: "numeric"}
                               : {weekday: "short", day: "numeric", month: "short"};
  const time = {hour: "2-digit", minute: "2-digit", second: step < 60 ? "2-digit" : undefined};
  const axis = fixedTicks(values, at => clock(at, (report.start + at) % DAY ? time : date));
  Object.assign(axis.ticks, {display: labelled, align: "inner", autoSkipPadding: 30});
  return {type: "linear", min: 0, max: report.duration, grid: {drawTicks: labelled}, ...axis};
}

// A line under the pointer, in every panel.
function sharedCursor() {
  const panels = [];
  let at = null;
  return {
    id: "cursor",
    afterInit: drawn => panels.push(drawn),
    afterEvent(drawn, {event, inChartArea}) {
      at = inChartArea && event.type !== "mouseout" ? event.x : null;
      for (const panel of panels) panel.draw();
    },
    afterDatasetsDraw({ctx, chartArea: area}) {
      if (at !== null) stroke(ctx, SOFT, [[at, area.top], [at, area.bottom]], [2, 3]);
    },
  };
}

function panel(title, traces, cursor, labelled = false) {
  const {edges} = report.series;
  const datasets = traces.map(({label, colour, values, fill}, i) => ({
    label, fill, borderColor: colour, backgroundColor: fill ? `${colour}30` : colour, stepped: "before",
    borderWidth: i || fill ? 1.2 : 1.8, pointRadius: 0, pointHoverRadius: 0,
    data: edges.map((x, bin) => ({x, y: values[Math.min(bin, values.length - 1)]})),
  }));
  return [element("h3", title), chart(labelled ? 145 : 120, `${title}, over time`, {
    type: "line",
    data: {datasets},
    options: {
      interaction: {mode: "index", intersect: false},
      scales: {
        x: timeAxis(labelled),
        y: {beginAtZero: true, grace: "5%", afterFit: axis => { axis.width = 58; },
            ticks: {maxTicksLimit: 6, autoSkip: false, callback: value => number(value)}},
      },
      plugins: {tooltip: {callbacks: {
        title: ([item]) => clock(item.parsed.x, {dateStyle: "medium", timeStyle: "medium"}),
        label: item => `${shorten(item.dataset.label, 60)}: ${number(item.parsed.y)}`,
      }}},
    },
    plugins: [cursor],
  })];
}

function timelineSection() {
  const {edges, strategies: stored} = report.series;
  const available = shownStrategies().filter(each => stored[each.index]);
  const absent = shownStrategies().filter(each => !stored[each.index]);
  const isOn = strategy => lineChoices.get(strategy) ?? available.indexOf(strategy) < FIRST_LINES;
  const on = available.filter(isOn), cursor = sharedCursor();
  const rate = (values, unit) => values.map((value, bin) => value * unit / (edges[bin + 1] - edges[bin]));
  const traces = take => on.map(each =>
    ({label: each.label, colour: view.shown.get(each), values: take(stored[each.index])}));
  // Clients that wait for their answers send more to a faster fleet.
  const sameDemand = new Set(on.map(each => each.values.requests)).size === 1;
  const demand = traces(series => rate(series.requests, 1));
  const toggle = strategy => element(isOn(strategy) ? "label" : "label.screen", checkbox(isOn(strategy), () => {
    lineChoices.set(strategy, !isOn(strategy));
    redraw("timeline");
  }), swatch(view.shown.get(strategy)), strategy.label);
  return [
    element("div.legend", available.map(toggle)),
    on.length > 0 && [
      panel("Requests a second", sameDemand ? [{...demand[0], label: "Demand", colour: SOFT, fill: true}] : demand,
            cursor),
      panel("Replicas ready", traces(series => series.replicas_ready), cursor),
      panel(moneyTitle("Cost an hour"), traces(series => rate(series.cost, 3600)), cursor),
      panel("Breaches an hour", traces(series => rate(series.breaches, 3600)), cursor, true),
    ],
    element("p.note", `Means over ${span(edges[1])}`, report.replications > 1 && " and over the replications",
            ". Times are UTC. ",
            report.burn_in > 0 && `The burn-in of ${span(report.burn_in)} is left out of every other figure. `,
            on.some(each => each.values.penalty > 0) && "The cost here is before penalties. ",
            report.workloads.some(isJob) && "Replicas include the jobs' workers. ",
            absent.length > 0 && `This page has no series for ${listed(absent.map(each => each.name))}; ` +
                                 "fleetcast report --strategy NAME adds one."),
  ];
}
