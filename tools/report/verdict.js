// The recommendation, and how sure it is.
"use strict";

const BASES = {
  calibrated: ["good", "Step times are calibrated on your own measurements."],
  validated: ["warn", "Not calibrated. Step times come from a hardware model that was checked against published " +
                      "measurements of this GPU and model, but not against your own."],
  estimated: ["warn", "Not calibrated. Step times are estimates, which no measurement has checked for this GPU, " +
                      "model and traffic. Run fleetcast calibrate before committing."],
  stated: ["warn", "Not calibrated by fleetcast. Step times are those that the scenario states."],
};

// Seeds alone cannot make a result sure.
const SURE = report.has_futures ? "good" : "info";

function rivals() {
  return view.ranked.filter(each => each !== view.best && each.meets_sla && !each.is_bound && !each.is_unproven);
}

function rankingCheck() {
  const close = rivals().filter(each => each.too_close && !each.is_tie), ties = rivals().filter(each => each.is_tie);
  const [next] = rivals();
  if (!next) return [SURE, "No other strategy that can be deployed meets the SLA."];
  if (close.length)
    return ["warn", `Too close to call against ${listed(close.map(each => each.label))}: the 95% interval of the ` +
                    "difference in cost includes zero."];
  if (ties.length)
    return ["warn", `${listed(ties.map(each => each.label))} ${ties.length > 1 ? "cost" : "costs"} exactly the same.`];
  const extra = money(extraCost(next, view.best));
  if (next.extra_error === null)
    return ["warn", `${next.label} costs ${extra} ${PER} more, in too few runs to rule out chance.`];
  return [SURE, `${next.label} costs ${extra} ${margin(next.extra_error * report.to_monthly, next.monthly)} ` +
                `${PER} more on the same requests (${INTERVAL}).`];
}

function nearMissCheck() {
  const near = view.ranked.filter(each => each.is_near_miss);
  return near.length > 0 && ["Near miss", "warn", `${listed(near.map(each => each.label))} ` +
    `${view.best ? "would cost less, and " : ""}missed the SLA so narrowly that it may be chance. ` +
    "More replications would tell."];
}

function slaCheck(strategy) {
  const {meeting, replications} = strategy;
  if (replications === 1) return ["warn", "Met in the one run made. Set replications to see how much that varies."];
  const met = `Met in ${meeting} of ${counted(replications, RUN)}`;
  if (strategy.sla_in_doubt && !plan)
    return ["warn", `${met}, but the 95% interval of its attainment reaches below the target.`];
  return meeting < replications ? ["warn", `${met}: on average, but not every time.`]
                                : [SURE, `${met}, and over the whole of its attainment's ${INTERVAL}.`];
}

function performanceCheck(subject) {
  if (settingsOf(subject)?.deployments?.every(each => each.api))
    return ["warn", "The API is taken to keep its stated speed under any load. Measure it with your own requests."];
  return BASES[subject.basis] ?? ["warn", `Step times are ${subject.basis}.`];
}

function priceCheck() {
  if (report.price_sources === null) return ["warn", "This file does not record when its prices held."];
  const dates = report.price_sources.map(each => each.date).filter(Boolean).sort();
  if (!dates.length && report.uses_list_prices) return ["warn", "Undated list prices. Check them against your quote."];
  if (!dates.length) return ["info", "As the scenario states them."];
  const [first, last] = [dates[0], dates[dates.length - 1]];
  return ["info", `List prices of ${first === last ? first : `${first} to ${last}`}` +
                  `${dates.length < report.price_sources.length ? ", and some undated or from the scenario" : ""}. ` +
                  "Check them against your own quote."];
}

function checks(subject) {
  const warnings = allWarnings(), most = 4;
  return [
    view.best && !plan && ["Cost", ...rankingCheck()],
    view.best && !plan?.futures && (!plan || view.best.meeting < view.best.replications) &&
      ["SLA", ...slaCheck(view.best)],
    !plan && nearMissCheck(),
    !report.has_futures &&
      ["Doubt", "warn", "The scenario is taken as exact. Runs differ in their random seeds alone, so other traffic, " +
                        "step times or markets could change the answer. State uncertainty to try them."],
    ["Performance", ...performanceCheck(subject)],
    ["Prices", ...priceCheck()],
    report.is_extrapolated &&
      ["Period", "warn", `Monthly figures are extrapolated from ${span(report.duration - report.burn_in)}, less ` +
                         "than a week."],
    ...warnings.slice(0, most).map(text => ["Warning", "warn", sentence(text)]),
    warnings.length > most && ["Warning", "warn", `See Assumptions for ${number(warnings.length - most)} more.`],
  ].filter(Boolean);
}

function summaryOf(subject) {
  const count = view.ranked.filter(each => !each.is_bound).length;
  if (!hasSla())
    return `Nothing is chosen until a workload states what its users are promised. ${subject.label} costs least.`;
  const unproven = view.ranked.find(each => each.is_unproven && !(each.rankedCost >= view.best?.rankedCost));
  if (unproven?.falls_behind)
    return `${unproven.label} met the SLA${view.best ? " for less" : ""}, but is not chosen: it left many turns ` +
           "until after the end, so it may not keep up. A longer run would tell.";
  if (unproven)
    return `${unproven.label} met the SLA${view.best ? " for less" : ""}, but is not chosen: its runs saw too few ` +
           "spot interruptions to judge. More replications would tell.";
  if (!view.best)
    return subject.is_bound ? "Only bounds were simulated. They see future demand, and cannot be deployed." :
      `The nearest is ${subject.label}, with ${subject.attainmentText} of requests within their limits against a ` +
      `target of ${exactPercent(subject.target)}.`;
  const cheaper = view.ranked.filter(each => !each.is_bound && each.rankedCost < subject.rankedCost).length;
  if (count === 1) return "It meets the SLA. No other strategy was simulated, so a cheaper one may exist.";
  return `Of ${counted(count, "strategy", "strategies")} simulated on the same traffic, it is the ` +
         `${rivals().length ? "cheapest" : "only one"} that meets the SLA.` +
         (cheaper ? ` ${number(cheaper)} ${cheaper === 1 ? "costs less, but misses" : "cost less, but miss"} it.`
                  : "") +
         (subject.work === 1 ? "" : " A closed loop sends a slower one less, so gaps are for as many requests.");
}

// What a saving is measured against: the next strategy that is no mere variant.
function yardstick(subject) {
  const next = view.best && rivals().find(each => each.base !== subject.base);
  return next?.rankedCost > subject.rankedCost && next;
}

// A discount, or another price for the same fleet, is named as what it is.
function savingTile(subject, next) {
  const gap = extraCost(next, subject);
  const title = next.discount_share === 1 ? `Discount ${PER}`
              : next.same_fleet ? `Price difference ${PER}` : `Saving ${PER}`;
  return tile(title, money(gap), [
    `${percent(gap / (subject.monthly + gap))} less than ${next.label}`,
    next.same_fleet && ", for the same fleet",
    next.discount_share === 1 ? ", by a commitment"
      : next.discount_share > 0 && `; ${money(gap * next.discount_share)} of it is the discount on a commitment`,
    next.too_close && ", which may be chance"]);
}

function costTitle(text) {
  return IN_DOLLARS ? `${text}, in US dollars` : text;
}

function currencyNote() {
  if (IN_DOLLARS)
    return element("p.note", "The catalog's prices are US dollars, and any of your own are taken to be too.");
  if (report.uses_list_prices)
    return element("p.caution", `The catalog's prices are US dollars, and were not converted to ${CURRENCY}.`);
  return !CURRENCY &&
    element("p.note", "Money is in the currency of the scenario's prices.", report.price_sources === null &&
            " The catalog's are US dollars.");
}

function tiles(subject) {
  const {values} = subject;
  const next = yardstick(subject);
  const leavesJobsOut = Number.isFinite(values.commitment_discount); // release 0.1 had neither
  const interval = Number.isFinite(subject.monthlyError)
    ? `${margin(subject.monthlyError, subject.monthly)} (${INTERVAL})` : "from one run";
  const share = subject.workloads[subject.weakest].failed_share, failed = share ? percent(share, 2) : "none";
  return element("div.tiles",
    tile(costTitle(`Cost ${PER}`), money(subject.monthly),
         [interval, report.is_extrapolated && "; extrapolated",
          values.penalty > 0 && `; ${money(values.penalty * subject.toMonthly)} is penalties`]),
    !hasSla() ? tile("p99 first token", seconds(values.ttft_p99), `${failed} failed`) :
    tile(report.workloads.length > 1 ? `Within the SLA (${report.workloads[subject.weakest]})` : "Within the SLA",
         subject.attainmentText,
         `target ${exactPercent(subject.target)}; ${failed} failed`),
    next && savingTile(subject, next),
    isBoundToPay(subject) &&
      tile("Committed in all", money(values.obligation), "over the whole term, used or not"),
    Number.isFinite(values.cost_per_million_tokens) &&
      tile("Per million output tokens", money(values.cost_per_million_tokens),
         ["of completed requests", values.penalty > 0 && ", before penalties",
          report.workloads.some(isJob) && (leavesJobsOut ? ", without the jobs" : ", with the jobs' cost included")]));
}

function badge() {
  const {tone, standing} = report.demands[view.demand];
  return element(`span.badge.${tone}`, standing);
}

function headline(opening, {label}) {
  return element(label.length > 36 ? "h1.long" : "h1", opening, element("em", label));
}

function checkList(subject) {
  const marks = {good: "✓", warn: "!", info: "•"};
  return [element("h3", "How sure this is"), element("ul.checks", checks(subject).map(([topic, state, text]) =>
    element("li", element(`b.${state}`, marks[state]), element("b", topic), element("span", text))))];
}

function verdictSection() {
  const subject = view.best ?? view.ranked.find(each => !each.is_bound) ?? view.ranked[0];
  const demands = report.demands.map(each => each.name);
  return [
    report.is_partial && element("p.caution", `Only ${number(report.runs_finished)} of ` +
      `${counted(report.runs_planned, "run")} had finished. The recommendation may change.`),
    demands.length > 1 && element("div.controls",
      choice("demand", `The sweep has ${demands.length} demands, whose costs do not compare. This page shows`, demands,
             view.demand, chooseDemand)),
    badge(),
    view.best ? headline("Choose ", subject)
              : element("h1", hasSla() ? "No strategy meets the SLA" : "No SLA is stated"),
    element("p.summary", summaryOf(subject)),
    terms(subject),
    tiles(subject),
    currencyNote(),
    checkList(subject),
  ];
}
