// What `fleetcast plan` found when it tested its own decision.
"use strict";

// A test over futures has only ten of them.
function stressCost(cost) {
  return knownAmount(cost, plan.futures ? cost / 50 : 0);
}

function stressCell(outcome) {
  if (!outcome) return "–";
  const {meets_sla: meets, monthly_cost: planned, resized_monthly_cost: resized} = outcome;
  const regret = outcome.regret > 0 && ` +${percent(outcome.regret)}`;
  const asPlanned = meets ? stressCost(planned) : element("span.bad", "misses");
  if (resized === null) return [asPlanned, !meets && element("small", element("br"), "at any size tried")];
  if (meets && stressCost(resized) === stressCost(planned)) return [asPlanned, element("small", regret)];
  return [asPlanned,
          element("small", element("br"), `${stressCost(resized)} resized`, regret && element("br"), regret)];
}

// A finalist that no size saves has a worst case, and no figure for it.
function regretCell({worst_regret: regret, worst_case: condition}) {
  return element("b", condition && regret === null ? element("span.bad", "fails") : percent(regret));
}

function stressTable() {
  const fees = {condition: "Plus unused commitments", cellOf: finalist => money(finalist.unused_fees)};
  const last = {condition: element("b", "Worst regret"), cellOf: regretCell};
  const column = finalist => ({title: finalist.name, cell: test =>
    test.cellOf?.(finalist) ?? stressCell(test.finalists.find(each => each.name === finalist.name))});
  return block("If the assumptions are wrong",
    table([{title: "Condition", text: true, cell: test => test.condition}, ...plan.finalists.map(column)],
          [...plan.stress, ...plan.finalists.some(each => each.unused_fees > 0) ? [fees] : [], last]),
    element("p.note", `${moneyTitle("Cost a month")} as planned, and then resized to suit the condition with its ` +
                      "commitments and owned nodes kept. A percentage is the regret, against the cheapest finalist."));
}

function worthText({text, monthly_saving: saving, can_be_had: canBeHad}) {
  return `About ${withCurrency(roughly(saving, 2))} ${canBeHad ? "would be saved by" : "is spent on"} ${text}`;
}

function otherTargets() {
  return block("The price of another target", table([
    {title: "Target", text: true, cell: each => exactPercent(each.target)},
    {title: "Strategy", text: true,
      cell: each => each.at_least ? "no size was confirmed" : each.cheapest?.name ?? "none"},
    {title: moneyTitle("Cost a month, about"),
      cell: each => `${roughly(each.cheapest?.monthly_cost, 2)}${each.at_least ? " or more" : ""}`},
  ], plan.other_targets), element("p.note", "These were checked less than the winner."));
}

function changesSection() {
  const parts = !plan ? [] : [
    bullets("Plan again if", plan.plan_again?.map(each => each.text)),
    bullets("Break-even points", plan.break_evens.map(each => each.text)),
    bullets("Risks", plan.risks),
    plan.stress.length > 0 && stressTable(),
    bullets("What doubt costs a month", plan.knowledge?.filter((worth) => worth.monthly_saving > 0).map(worthText)),
    plan.other_targets.length > 0 && otherTargets(),
  ];
  return parts.some(Boolean) && parts;
}
