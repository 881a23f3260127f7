/* Each strategy's figures and verdict, their order, and which of them the page charts at first. */
#include "tools/cli/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/input/sweep.h"
#include "sim/input/units.h"
#include "tools/cli/report.h"
#include "tools/cli/table.h"

enum { DIGITS = 10, CHART_ALL_UP_TO = 10, CHARTED_OF_MANY = 6, MOST_SERIES = 200 };

static const char *const latencies[] = {"ttft", "tpot", "e2e"};

static bool is_shown_by_workload(int variable)
{
    return variable == FC_VAR_ATTAINMENT ||
           (fc_scope_has(FC_BY_WORKLOAD, variable) && strcmp(fc_variables[variable].units, "s") == 0);
}

/* In seconds. NaN when there is none, or when a sweep sets a whole mapping that holds it. */
static double limit_of(const struct fc_page *page, int strategy, const char *workload, const char *latency)
{
    const struct fc_comparison *of = page->stored->comparison;
    const struct fc_node *settings = fc_node_get(fc_node_get(page->stored->resolved, "workloads"), workload);
    const char *text = fc_node_text(fc_node_get(settings, "sla"), latency);
    char path[512];
    snprintf(path, sizeof path, "workloads.%s.sla.%s", workload, latency);
    for (int i = 0; i < of->axis_count; i++)
        if (fc_path_is_under(path, of->axes[i].path))
            text = strcmp(path, of->axes[i].path) == 0 ? of->verdicts[strategy].choices[i] : NULL;
    long double seconds;
    return text && fc_parse_seconds(text, &seconds) ? (double)seconds : NAN;
}

static void put_workload(struct fc_page *page, int strategy, int workload)
{
    struct fc_json *json = &page->json;
    const struct fc_comparison *of = page->stored->comparison;
    const struct fc_combined *combined = fc_combined_of(of, FC_BY_WORKLOAD, strategy, workload);
    double target = fc_target_of(of, strategy, workload);
    fc_json_open(json, NULL, '{');
    fc_json_number(json, "target", target);
    fc_json_text(json, "attainment_text",
                 fc_show_attainment(page->arguments->arena, combined->values[FC_VAR_ATTAINMENT], target));
    fc_put_figure(page, "attainment_error", combined->attainment_error, 4);
    fc_put_figure(page, "failed_share", fc_failed_share(combined->values), DIGITS);
    fc_json_open(json, "limits", '{');
    for (size_t i = 0; i < FC_COUNT(latencies); i++)
        fc_json_number(json, latencies[i],
                       limit_of(page, strategy, of->members[FC_BY_WORKLOAD].names[workload], latencies[i]));
    fc_json_close(json, '}');
    fc_json_open(json, "values", '[');
    for (int i = 0; i < FC_VARIABLES; i++)
        if (is_shown_by_workload(i))
            fc_put_figure(page, NULL, combined->values[i], i == FC_VAR_ATTAINMENT ? 15 : 4);
    fc_json_close(json, ']');
    fc_json_close(json, '}');
}

static void put_verdict(struct fc_page *page, const struct fc_verdict *verdict)
{
    struct fc_json *json = &page->json;
    fc_json_text(json, "base", verdict->base);
    fc_json_number(json, "demand", verdict->demand);
    fc_put_names(page, "choices",
                 &(struct fc_label_list){verdict->choices, page->stored->comparison->axis_count});
    fc_json_bool(json, "meets_sla", verdict->meets_sla);
    fc_json_bool(json, "is_bound", verdict->is_bound);
    fc_json_bool(json, "on_frontier", verdict->on_frontier);
    fc_json_bool(json, "sla_in_doubt", verdict->sla_in_doubt);
    fc_json_bool(json, "too_close", verdict->too_close);
    fc_json_number(json, "replications", verdict->replications);
    fc_json_number(json, "meeting", verdict->meeting_replications);
    fc_json_number(json, "weakest", verdict->weakest_workload);
    fc_json_text(json, "basis", verdict->basis);
    fc_put_figure(page, "extra", verdict->extra_cost.mean, DIGITS);
    fc_put_figure(page, "extra_error", verdict->extra_cost.error, DIGITS);
}

static void put_variable_names(struct fc_page *page, const char *key, bool by_workload)
{
    fc_json_open(&page->json, key, '[');
    for (int i = 0; i < FC_VARIABLES; i++)
        if (!by_workload || is_shown_by_workload(i))
            fc_json_text(&page->json, NULL, fc_variables[i].name);
    fc_json_close(&page->json, ']');
}

void fc_put_strategies(struct fc_page *page)
{
    struct fc_json *json = &page->json;
    const struct fc_comparison *of = page->stored->comparison;
    put_variable_names(page, "variables", false);
    put_variable_names(page, "workload_variables", true);
    fc_put_names(page, "workloads", &of->members[FC_BY_WORKLOAD]);
    fc_json_open(json, "strategies", '[');
    for (int i = 0; i < of->strategies.count; i++) {
        const struct fc_combined *whole = fc_combined_of(of, FC_WHOLE, i, 0);
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "name", of->strategies.names[i]);
        put_verdict(page, &of->verdicts[i]);
        fc_put_figure(page, "cost_error", whole->total_cost_error, DIGITS);
        fc_put_figure(page, "failed_share", fc_failed_share(whole->values), DIGITS);
        fc_json_open(json, "values", '[');
        for (int variable = 0; variable < FC_VARIABLES; variable++)
            fc_put_figure(page, NULL, whole->values[variable], DIGITS);
        fc_json_close(json, ']');
        fc_json_open(json, "workloads", '[');
        for (int workload = 0; workload < of->members[FC_BY_WORKLOAD].count; workload++)
            put_workload(page, i, workload);
        fc_json_close(json, ']');
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
}

/* By demand; then the best, those that meet the SLA by cost, the rest by their shortfall, and the bounds. */
struct entry {
    double keys[5];
    int strategy;
};

static int by_keys(const void *a, const void *b)
{
    const double *x = ((const struct entry *)a)->keys, *y = ((const struct entry *)b)->keys;
    size_t i = 0;
    while (i + 1 < FC_COUNT(((const struct entry *)a)->keys) && !(x[i] < y[i] || x[i] > y[i]))
        i++;
    return (x[i] > y[i]) - (x[i] < y[i]);
}

static struct entry *rank(const struct fc_page *page)
{
    const struct fc_comparison *of = page->stored->comparison;
    struct entry *entries = FC_NEW(page->arguments->arena, struct entry, (size_t)of->strategies.count);
    for (int i = 0; i < of->strategies.count; i++) {
        const struct fc_verdict *verdict = &of->verdicts[i];
        int weakest = verdict->weakest_workload;
        double shortfall = fc_target_of(of, i, weakest) - fc_weakest_of(of, i)->values[FC_VAR_ATTAINMENT];
        int tier = i == fc_stored_best(page->stored, verdict->demand) ? -1 : verdict->is_bound;
        entries[i] = (struct entry){
            {verdict->demand, tier, verdict->meets_sla ? 0 : shortfall, fc_monthly_total(of, i).mean, i}, i};
    }
    qsort(entries, (size_t)of->strategies.count, sizeof *entries, by_keys);
    return entries;
}

enum reason { LEADS, ASKED_FOR, LEADS_ITS_BASE, ON_FRONTIER, ANY, REASONS };

static bool has_reason(const struct fc_page *page, const struct entry *group, int place, enum reason reason)
{
    const struct fc_verdict *verdicts = page->stored->comparison->verdicts,
                            *own = &verdicts[group[place].strategy];
    if (reason == LEADS_ITS_BASE)
        for (int i = 0; i < place; i++)
            if (strcmp(verdicts[group[i].strategy].base, own->base) == 0)
                return false;
    return reason == LEADS         ? place == 0
           : reason == ASKED_FOR   ? page->asked_for[group[place].strategy]
           : reason == ON_FRONTIER ? own->on_frontier
                                   : true;
}

/* The page's size bounds how many of them also get their series: `series` of each demand. */
static void put_featured(struct fc_page *page, const struct entry *group, int count, int series)
{
    bool *taken = FC_NEW(page->arguments->arena, bool, (size_t)count);
    int featured = 0, room = count <= CHART_ALL_UP_TO ? count : CHARTED_OF_MANY;
    fc_json_open(&page->json, "featured", '[');
    for (enum reason reason = LEADS; reason < REASONS; reason++) {
        for (int place = 0; place < count && (featured < room || reason == ASKED_FOR); place++) {
            if (taken[place] || !has_reason(page, group, place, reason))
                continue;
            int strategy = group[place].strategy;
            taken[place] = true;
            page->has_series[strategy] = featured++ < series || page->asked_for[strategy];
            fc_json_number(&page->json, NULL, strategy);
        }
    }
    fc_json_close(&page->json, ']');
    for (int place = 0; place < count && featured < series; place++) {
        featured += !taken[place];
        page->has_series[group[place].strategy] = true;
    }
}

void fc_put_demands(struct fc_page *page)
{
    struct fc_json *json = &page->json;
    const struct fc_comparison *of = page->stored->comparison;
    const struct entry *group = rank(page), *end = group + of->strategies.count;
    int series = FC_MIN(MOST_SERIES / 4, FC_MAX(1, MOST_SERIES / of->demands.count));
    fc_json_open(json, "demands", '[');
    for (int demand = 0; demand < of->demands.count; demand++) {
        int count = 0;
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "name", of->demands.names[demand]);
        fc_json_number(json, "best", fc_stored_best(page->stored, demand));
        fc_json_open(json, "ranked", '[');
        for (; group + count < end && of->verdicts[group[count].strategy].demand == demand; count++)
            fc_json_number(json, NULL, group[count].strategy);
        fc_json_close(json, ']');
        put_featured(page, group, count, demand < MOST_SERIES ? series : 0);
        fc_json_close(json, '}');
        group += count;
    }
    fc_json_close(json, ']');
    int asked = 0;
    while (asked < of->strategies.count && !page->asked_for[asked])
        asked++;
    fc_json_number(json, "first_demand", asked < of->strategies.count ? of->verdicts[asked].demand : 0);
}
