// What to sign over the horizon, and when. A fan is a figure's tenth, middle and ninetieth percentile in each month,
// over the sampled paths of demand and prices.
"use strict";

const WIDEST_LINEAR = 20;

// A plan has nothing to say here where no commitment is on offer and nothing changes over the horizon.
function hasHorizon() {
  return plan?.horizon?.text.length > 0 || plan?.purchases?.length > 0;
}

// Rounded as in the plan's sentences.
function horizonTotal(cost) {
  // With two digits, totals with a low first digit could be 9% apart and look the same.
  const digits = Math.log10(cost) % 1 < Math.log10(4) ? 3 : 2;
  return plan.horizon.paths > 1 ? roughly(cost, digits) : knownAmount(cost, cost / 1000);
}

function fanTraces(label, colour, {p10, p50, p90}) {
  return [{label: `${label}, high`, colour, values: p90, bare: true, fill: 2},
          {label, colour, values: p50}, {label: `${label}, low`, colour, values: p10, bare: true}];
}

// The first traces are a fan. Fast growth would flatten the first months, which matter most, so it gets a scale of
// ratios.
function monthChart(title, traces, show) {
  const edges = [...Array(plan.horizon.months + 1).keys()];
  const ticks = edges.filter(month => month % (edges.length > 25 ? 6 : edges.length > 13 ? 3 : 1) === 0);
  const axis = {title: {display: true, text: "Months from today"}, ...fixedTicks(ticks, String)};
  const least = extent(traces[1].values)[0], most = extent(traces[0].values)[1];
  const isWide = least > 0 && most / least > WIDEST_LINEAR, [min, max] = [least / 4, most * 1.1];
  return stepChart(isWide ? `${title}, on a logarithmic scale` : title, traces, {
    edges, axis, height: 280, show, stepName: month => `Month ${month}`,
    scale: isWide && {type: "logarithmic", min, max, ...fixedTicks(logTicks(min, max), compact)},
  });
}

function fanColumn(title, {p10, p50, p90}, show) {
  return {title, cell: month => [show(p50[month]), show(p10[month]) !== show(p90[month]) &&
                                 element("small", ` (${show(p10[month])} to ${show(p90[month])})`)]};
}

function monthTable(id, columns) {
  const months = [...Array(plan.horizon.months).keys()];
  return figuresOf(id, [{title: "Month", text: true, cell: month => `Month ${month}`}, ...columns], months);
}

function ladderChart({ladder, by_month: {nodes}}) {
  const fan = fanTraces("Nodes needed", SOFT, nodes), colours = [...PALETTE, ...PART_COLOURS];
  const layers = ladder.map(({name, month, nodes: own}, i) => ({
    label: `${name}, ${month === null ? "already held" : month ? `from month ${month}` : "signed today"}`, own,
    colour: colours[i % colours.length], fill: i ? fan.length + i - 1 : "start", bare: true, solid: true,
    values: own.map((count, at) => sum(ladder.slice(0, i + 1).map(layer => layer.nodes[at]))),
  }));
  const title = layers.length ? "Nodes committed, under the mean number needed" : "The mean number of nodes needed";
  return element("div.block", monthChart(title, [...fan, ...layers], number),
    legend([fan[1], ...layers].map(each => [each.label, each.colour])),
    monthTable("ladder", [fanColumn("Nodes needed", nodes, number),
                          ...layers.map(each => ({title: each.label, cell: month => number(each.own[month])}))]));
}

function cashChart({by_month: {cash, on_demand_cash: onDemand}}) {
  const show = value => roughly(value, 3), colour = PALETTE[0];
  const traces = [...fanTraces("This plan", colour, cash),
                  {label: "Nothing new signed", colour: SOFT, values: onDemand.p50, dashed: true}];
  return element("div.block", monthChart(moneyTitle("Cash by month"), traces, show),
    legend([["This plan, with payments up front", colour], ["Nothing new signed", SOFT]]),
    monthTable("cash", [fanColumn("This plan", cash, show), fanColumn("Nothing new signed", onDemand, show)]));
}

function purchaseCell({kind, name, instance, count, price, month, lead_time: leadTime}) {
  return [name, kind === "savings-plan" && `, for ${money(count * price)} an hour`,
          leadTime > 0 && `, from month ${month + leadTime}`, instance && element("small", ` ${instance}`)];
}

function purchaseTable() {
  return block("The schedule", table([
    {title: "When", text: true, cell: each => each.month ? `Month ${each.month}` : element("b", "Sign today")},
    {title: "What", text: true, cell: purchaseCell},
    {title: "Nodes", cell: each => number(each.count)},
    {title: "Term", cell: each => counted(each.term, "month")},
    {title: moneyTitle("A node-hour"), cell: each => amount(each.price)},
    {title: moneyTitle("Obliges you to pay"),
     cell: each => each.month ? roughly(each.obligation, 2) : amount(each.obligation)},
  ], plan.purchases, each => !each.month),
  plan.purchases.some(each => each.month) && element("p.note", "Later rows are what would be bought if demand and " +
    "prices kept to their middle path. Each is decided at its own review."));
}

function reviewTable({reviews}) {
  return block("The rule at each review", table([
    {title: "When", text: true, cell: each => `Month ${each.month}`},
    {title: "Top up, counting any longer terms", text: true, cell: each => each.name},
    {title: "To this share of the mean nodes in use", cell: each => percent(each.cover)},
    {title: "Which buys more from this many times today's traffic", cell: each => roughly(each.traffic, 2)},
  ], reviews));
}

function horizonTable({months, paths, on_demand_cost: onDemand, hindsight_cost: hindsight}) {
  const rows = [["This plan", plan.horizon_cost], ["Nothing new signed", onDemand], ["With hindsight", hindsight]];
  const column = (title, key) => ({title, cell: ([, range]) => horizonTotal(range[key])});
  return block(moneyTitle(`Cost over ${counted(months, "month")}`), table([
    {title: "Buying", text: true, cell: ([name]) => name},
    paths > 1 && column("One path in ten is below", "p10"),
    column(paths > 1 ? "Middle" : "Cost", "p50"),
    paths > 1 && column("One in ten is above", "p90"),
    paths > 1 && column("Mean", "mean"),
  ], paths > 1 ? rows : rows.slice(0, 2)));
}

function purchasesSection() {
  const horizon = plan?.horizon;
  return hasHorizon() && [
    plan.purchases.length > 0 ? purchaseTable() : element("p", "No purchase is planned."),
    horizonTable(horizon),
    element("ul", horizon.text.map(text => element("li", sentence(text)))),
    horizon.by_month.nodes.p90.some(Boolean) && ladderChart(horizon),
    cashChart(horizon),
    horizon.paths > 1 && element("p.note", `A path is one course that demand and prices might take. A line is the ` +
      `middle of ${counted(horizon.paths, "path")}, and its band holds eight in ten. Money is not discounted.`),
    horizon.reviews.length > 0 && reviewTable(horizon),
  ];
}
