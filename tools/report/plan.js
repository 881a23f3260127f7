// A plan's decision, and what it was chosen from. Every figure here is the plan's own, from all of its runs.
"use strict";

const FATES = {confirmed: "confirmed", not_confirmed: "not confirmed", passed: "met the SLA in the search",
               missed: "missed the SLA", given_up: "given up early", cannot_run: "cannot run"};

function planCost({monthly_cost: cost, monthly_cost_error: error}) {
  return knownAmount(cost, error);
}

// Three digits, or a rough row would be rounded past its neighbours.
function tableCost({monthly_cost: cost, monthly_cost_error: error}) {
  return knownAmount(cost, Math.min(error, cost / 100));
}

function costRange({monthly_cost_range: range, monthly_cost_error: error}) {
  const ends = [range?.p10, range?.p90].map(end => knownAmount(end, error));
  return plan.futures && ends[0] !== ends[1] && ends;
}

function planTiles(first) {
  const range = costRange(first), saving = 1 - first.monthly_cost / plan.always_on?.monthly_cost;
  return element("div.tiles",
    tile(costTitle("Cost a month"), withCurrency(planCost(first)),
         range ? `${range.map(withCurrency).join(" to ")} in eight futures of ten`
               : plan.futures ? "in every future" : "if the scenario is exact"),
    plan.futures
      ? tile("Meets the SLA in", holdsText(first.holds),
             `of ${counted(first.replications, "future")} with other traffic, speeds and failures`)
      : tile("Within the SLA", attainmentText(first.attainment, first.target),
             `of requests; the target is ${exactPercent(first.target)}`),
    plan.feasible && saving >= 0.01 &&
      tile("Less than always-on", percent(saving), `which costs ${withCurrency(planCost(plan.always_on))} a month`),
    plan.feasible && plan.saving_on_today >= 0.01 && tile("Less than today", percent(plan.saving_on_today),
      `which would cost about ${withCurrency(roughly(plan.today.monthly_cost, 2))} a month`),
    first.obligation > 0 ? tile("Committed in all", money(first.obligation), "over the whole term, used or not")
                         : plan.feasible && tile("To sign today", "Nothing", "it needs no new commitment"));
}

// Those with no topic open the answer, and the page's heading stands for its headline. Release 0.1 gave none a topic,
// and put the choice first.
function statements() {
  const headline = plan.topics ? plan.headline : plan.feasible && plan.complete ? 0 : null;
  return plan.verdict.map((text, i) => ({topic: plan.topics ? plan.topics[i] : i < 2 ? null : "", text}))
    .filter((each, i) => i !== headline);
}

function planVerdict() {
  const subject = view.ranked[0], all = statements(), findings = all.filter(each => each.topic !== null);
  return [
    badge(),
    view.best ? headline(plan.cannot_tell ? "The best on what is known is " : "Choose ", subject)
              : element("h1", "No strategy meets the constraints"),
    all.filter(each => each.topic === null).map(each => element("p.summary", each.text)),
    terms(subject),
    plan.finalists.length > 0 && planTiles(plan.finalists[0]),
    currencyNote(),
    element("dl.terms.findings", findings.map(each => [element("dt", each.topic), element("dd", each.text)])),
    checkList(subject),
  ];
}

function sampleWords() {
  const [first] = plan.finalists;
  return `The sections from here to latency show ${number(view.ranked[0].replications)} of the ` +
         `${counted(first.replications, plan.futures ? "future" : "run")} behind the decision` +
         (first.engine === "flow" ? ", from the flow model before its correction." : ".");
}

function rangeBars() {
  const rows = plan.finalists.filter(each => each.monthly_cost_range?.p90 > 0);
  const most = extent(rows.flatMap(each => [each.monthly_cost, each.monthly_cost_range.p90]))[1];
  const place = cost => `${100 * cost / most}%`;
  return rows.some(costRange) && block("The range of cost", rows.map(each => {
    const {p10, p90} = each.monthly_cost_range;
    const colour = view.shown.get(strategies.find(({name}) => name === each.name)) ?? SOFT;
    return barRow(each.name, (costRange(each) || [planCost(each)]).map(withCurrency).join(" to "),
      element("div.range", withStyle(element("span"), {left: place(p10), width: place(p90 - p10), background: colour}),
              withStyle(element("b"), {left: place(each.monthly_cost)})));
  }), element("p.note", "From 0 at the left. A bar spans the monthly cost of eight futures in ten, and the mark is " +
                        "the mean of all."));
}

function costColumn(of = row => row) {
  return {title: moneyTitle("Cost a month"), key: row => of(row)?.monthly_cost,
          cell: row => of(row) ? tableCost(of(row)) : "–"};
}

function holdsColumn(of = row => row) {
  return plan.futures && {title: "Holds in", key: row => of(row)?.holds, cell: row => holdsText(of(row)?.holds)};
}

function finalistCell({name, description}) {
  const strategy = strategies.find(each => each.name === name);
  return [strategy ? nameCell(strategy) : name, description && element("small", description)];
}

function finalistsTable() {
  const isWinner = each => each.name === plan.winner;
  return listing("finalists", [
    {title: "Strategy", text: true, cell: finalistCell},
    costColumn(),
    hasHorizon() && {title: `${plan.horizon.paths > 1 ? "Mean over" : "Over"} ${counted(plan.horizon.months, "month")}`,
                     key: each => each.horizon_cost?.mean, cell: each => horizonTotal(each.horizon_cost?.mean)},
    holdsColumn(),
    {title: "Within the SLA", key: each => each.attainment, cell: each => attainmentText(each.attainment, each.target)},
    {title: "p99 first token", key: each => each.ttft_p99, cell: each => seconds(each.ttft_p99)},
    {title: "Outcome", text: true, cell: each => isWinner(each) ? element("b", "chosen") : each.remark},
  ], [...plan.finalists, ...plan.near_misses], {isChosen: isWinner});
}

function quotesTable() {
  return block("Every quote and instance that you named", listing("quotes", [
    {title: "Its best design", text: true, cell: each => each.best?.name ?? each.instance},
    costColumn(each => each.best), holdsColumn(each => each.best),
    {title: "Why it lost", text: true, cell: each => each.remark || element("b", "chosen")},
  ], plan.considered, {isChosen: each => !each.remark, isPinned: () => true}));
}

function finalistsSection() {
  return plan?.finalists.length > 0 && [
    element("p.lead", `The best of ${counted(candidates.length, "strategy", "strategies")} searched`,
            plan.near_misses.length > 0 && ", and then cheaper ones that miss the SLA", ". ",
            plan.finalists.length > 1 && "A gap in cost is measured on the same runs, so it is known more closely " +
                                         "than either cost. ",
            "A p99 is the median run's. ",
            element("span.screen", "Tick a finalist to add it to the charts.")),
    finalistsTable(),
    rangeBars(),
    plan.considered?.length > 0 && quotesTable(),
  ];
}

function backtestSection() {
  const weeks = plan?.backtest ?? [], target = plan?.finalists[0]?.target;
  return weeks.length > 0 && [
    element("p.lead", `The advice held in ${weeks.filter(each => each.held).length} of ` +
      `${counted(weeks.length, "recorded week")}. Each choice was planned on the weeks before, and replayed on that ` +
      "week as it was recorded."),
    table([
      {title: "Week from", text: true, cell: each => each.week},
      {title: "Chosen before it", text: true, cell: each => each.winner ?? "nothing"},
      {title: "Within the SLA", cell: each => attainmentText(each.attainment, target)},
      {title: "Held", cell: each => each.held ? element("span.good", "yes") : element("span.bad", "no")},
      {title: moneyTitle("Cost a month"), cell: each => knownAmount(each.monthly_cost, each.monthly_cost / 100)},
      {title: "Over hindsight", cell: each => percent(each.premium)},
    ], weeks),
  ];
}

function searchSection() {
  const finalist = ({name}) => plan.finalists.find(each => each.name === name);
  return plan && [
    element("p.lead", `${counted(candidates.length, "strategy was", "strategies were")} tried, in ` +
      `${counted(plan.runs, "run")}. Apart from the finalists', these figures are the search's rough estimates.`),
    candidates.length > 0 && folded("tried", "Every strategy that was tried", () => listing("tried", [
      {title: "Strategy", text: true, cell: each => each.name},
      {...costColumn(), cell: each => finalist(each) ? planCost(finalist(each)) : roughly(each.monthly_cost, 3)},
      holdsColumn(),
      {title: "Runs", key: each => each.runs, cell: each => number(each.runs)},
      {title: "Fate", text: true, cell: each => FATES[each.fate] ?? each.fate},
    ], candidates, {isChosen: each => each.name === plan.winner})),
    bullets("Not searched", plan.not_searched),
  ];
}
