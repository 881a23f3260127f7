#include "sim/output/metrics/request_ledger.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "sim/output/metrics/rejections.h"

static struct fc_open_bin *open_bin(struct fc_request_ledger *ledger, int index)
{
    struct fc_open_bin *bin = ledger->spare;
    if (bin) {
        ledger->spare = bin->next_spare;
    } else {
        bin = fc_alloc(1, sizeof *bin + (size_t)ledger->lanes * sizeof *bin->lanes);
        bin->next_allocated = ledger->allocated;
        ledger->allocated = bin;
    }
    bin->index = index;
    bin->holders = 1;
    return bin;
}

/* A decoder's requests are those of its prefill deployment. */
static void list_lanes(struct fc_request_ledger *ledger, const struct fc_strategy *strategy)
{
    int workloads = ledger->scenario->workload_count;
    size_t capacity = 0;
    ledger->first_of_workload = fc_alloc((size_t)workloads + 1, sizeof(int));
    ledger->first_of_deployment = fc_alloc((size_t)strategy->deployment_count, sizeof(int));
    for (int w = 0; w < workloads; w++) {
        for (int d = 0; d < strategy->deployment_count; d++) {
            if (!fc_entry_of(&strategy->deployments[d])->serves[w])
                continue;
            ledger->lane_list =
                fc_reserve(ledger->lane_list, &capacity, (size_t)ledger->lanes + 1, sizeof(struct fc_lane));
            ledger->lane_list[ledger->lanes++] = (struct fc_lane){w, d};
        }
        ledger->first_of_workload[w + 1] = ledger->lanes;
    }
    for (int d = 0; d < strategy->deployment_count; d++)
        ledger->first_of_deployment[d] = ledger->lanes;
    for (int lane = ledger->lanes - 1; lane >= 0; lane--) {
        int *first = &ledger->first_of_deployment[ledger->lane_list[lane].deployment];
        ledger->lane_list[lane].next_of_deployment = *first;
        *first = lane;
    }
}

int fc_request_ledger_lane(const struct fc_request_ledger *ledger, int workload, int deployment)
{
    for (int low = ledger->first_of_workload[workload], end = ledger->first_of_workload[workload + 1];
         low < end;) {
        int middle = (low + end) / 2, found = ledger->lane_list[middle].deployment;
        if (found == deployment)
            return middle;
        if (found < deployment)
            low = middle + 1;
        else
            end = middle;
    }
    return -1;
}

void fc_request_ledger_init(struct fc_request_ledger *ledger, const struct fc_scenario *scenario,
                            const struct fc_strategy *strategy, struct fc_run_result *result)
{
    *ledger = (struct fc_request_ledger){.scenario = scenario, .result = result};
    list_lanes(ledger, strategy);
    ledger->period = fc_period_of(scenario);
    bool by_month = strategy->overhead.egress.tiers.count;
    for (int i = 0; i < scenario->workload_count; i++)
        by_month |= scenario->workloads[i].sla.credits.tiers.count > 0;
    if (by_month)
        ledger->months =
            fc_alloc((size_t)fc_month_count(&ledger->period) * (size_t)ledger->lanes, sizeof *ledger->months);
    ledger->totals = open_bin(ledger, FC_SUMMARY);
    ledger->current = open_bin(ledger, 0);
}

static void free_tally(struct fc_request_tally *tally)
{
    for (int i = 0; i < FC_LATENCIES; i++)
        fc_histogram_free(&tally->latencies[i]);
}

void fc_request_ledger_free(struct fc_request_ledger *ledger)
{
    while (ledger->allocated) {
        struct fc_open_bin *bin = ledger->allocated;
        ledger->allocated = bin->next_allocated;
        for (int lane = 0; lane < ledger->lanes; lane++)
            free_tally(&bin->lanes[lane]);
        free(bin);
    }
    free_tally(&ledger->merged);
    free(ledger->months);
    free(ledger->lane_list);
    free(ledger->first_of_workload);
    free(ledger->first_of_deployment);
}

static void clear_tally(struct fc_request_tally *tally)
{
    memset(tally, 0, offsetof(struct fc_request_tally, latencies));
    for (int i = 0; i < FC_LATENCIES; i++)
        fc_histogram_clear(&tally->latencies[i]);
}

static void merge_tally(struct fc_request_tally *into, const struct fc_request_tally *from,
                        bool with_latencies)
{
    for (int i = 0; i < FC_OUTCOMES; i++)
        into->outcomes[i] += from->outcomes[i];
    for (int i = 0; i < FC_CAUSES; i++)
        into->causes[i] += from->causes[i];
    for (int i = 0; i < FC_REJECTIONS; i++)
        into->rejections[i] += from->rejections[i];
    for (int i = 0; with_latencies && i < FC_LATENCIES; i++)
        fc_histogram_merge(&into->latencies[i], &from->latencies[i]);
    for (int i = 0; i < FC_KV_PLACES; i++)
        into->hits[i] += from->hits[i];
    into->input_tokens += from->input_tokens;
    into->output_tokens += from->output_tokens;
    into->retries += from->retries;
    into->preemptions += from->preemptions;
}

static int64_t count_breaches(const struct fc_request_tally *tally)
{
    int64_t breaches = 0;
    for (int cause = FC_NO_BREACH + 1; cause < FC_CAUSES; cause++)
        breaches += tally->causes[cause];
    return breaches;
}

static void report_latency(struct fc_figures *figures, int bin, int mean,
                           const struct fc_histogram *histogram)
{
    static const double shares[] = {0.5, 0.9, 0.95, 0.99, 0.999};
    fc_figures_set(figures, bin, mean,
                   fc_ratio((double)histogram->sum, (double)histogram->count) / FC_SECOND);
    for (int i = 0; i < (int)FC_COUNT(shares); i++)
        if (bin == FC_SUMMARY || figures->series[mean + 1 + i])
            fc_figures_set(figures, bin, mean + 1 + i, fc_histogram_quantile(histogram, shares[i]));
}

static void report_hits(struct fc_figures *figures, int bin, const struct fc_request_tally *tally)
{
    int64_t hits = 0;
    for (int place = 0; place < FC_KV_PLACES; place++) {
        hits += tally->hits[place];
        fc_figures_set(figures, bin, FC_VAR_PREFIX_HIT_RATE_GPU + place,
                       fc_ratio((double)tally->hits[place], (double)tally->input_tokens));
    }
    fc_figures_set(figures, bin, FC_VAR_PREFIX_HIT_RATE, fc_ratio((double)hits, (double)tally->input_tokens));
}

static void report_tally(struct fc_figures *figures, int bin, const struct fc_request_tally *tally)
{
    int64_t breaches = count_breaches(tally), requests = breaches + tally->causes[FC_NO_BREACH];
    fc_figures_set(figures, bin, FC_VAR_REQUESTS, (double)requests);
    fc_figures_set(figures, bin, FC_VAR_BREACHES, (double)breaches);
    for (int outcome = 0; outcome < FC_OUTCOMES; outcome++)
        fc_figures_set(figures, bin, FC_VAR_COMPLETED + outcome, (double)tally->outcomes[outcome]);
    for (int cause = FC_NO_BREACH + 1; cause < FC_CAUSES; cause++)
        fc_figures_set(figures, bin, FC_VAR_BREACHES + cause, (double)tally->causes[cause]);
    for (enum fc_rejection reason = FC_TOO_LONG; reason < FC_REJECTIONS; reason++)
        fc_figures_set(figures, bin, fc_rejection_variable(reason), (double)tally->rejections[reason]);
    fc_figures_set(figures, bin, FC_VAR_ATTAINMENT,
                   fc_ratio((double)(requests - breaches), (double)requests));
    fc_figures_set(figures, bin, FC_VAR_INPUT_TOKENS, (double)tally->input_tokens);
    fc_figures_set(figures, bin, FC_VAR_OUTPUT_TOKENS, (double)tally->output_tokens);
    fc_figures_set(figures, bin, FC_VAR_RETRIES, (double)tally->retries);
    fc_figures_set(figures, bin, FC_VAR_KV_PREEMPTIONS, (double)tally->preemptions);
    report_hits(figures, bin, tally);
    report_latency(figures, bin, FC_VAR_TTFT_MEAN, &tally->latencies[FC_TTFT]);
    report_latency(figures, bin, FC_VAR_TPOT_MEAN, &tally->latencies[FC_TPOT]);
    report_latency(figures, bin, FC_VAR_E2E_MEAN, &tally->latencies[FC_E2E]);
}

static void report_member(struct fc_request_ledger *ledger, const struct fc_open_bin *bin,
                          enum fc_scope scope, int member)
{
    double penalty = 0;
    clear_tally(&ledger->merged);
    int lane = scope == FC_BY_WORKLOAD     ? ledger->first_of_workload[member]
               : scope == FC_BY_DEPLOYMENT ? ledger->first_of_deployment[member]
                                           : 0,
        end = scope == FC_BY_WORKLOAD ? ledger->first_of_workload[member + 1] : ledger->lanes;
    for (; lane < end;
         lane = scope == FC_BY_DEPLOYMENT ? ledger->lane_list[lane].next_of_deployment : lane + 1) {
        int workload = ledger->lane_list[lane].workload;
        /* A job's hours would swamp the seconds of requests. */
        merge_tally(&ledger->merged, &bin->lanes[lane],
                    scope != FC_WHOLE || ledger->scenario->workloads[workload].kind == FC_INTERACTIVE);
        penalty +=
            (double)count_breaches(&bin->lanes[lane]) * ledger->scenario->workloads[workload].sla.penalty;
    }
    struct fc_figures *figures = &ledger->result->figures[scope][member];
    report_tally(figures, bin->index, &ledger->merged);
    fc_figures_set(figures, bin->index, FC_VAR_PENALTY, penalty);
}

static void report_bin(struct fc_request_ledger *ledger, const struct fc_open_bin *bin)
{
    for (int scope = 0; scope < FC_SCOPES; scope++)
        for (int member = 0; fc_scope_has(scope, FC_VAR_REQUESTS) && member < ledger->result->counts[scope];
             member++)
            report_member(ledger, bin, scope, member);
}

void fc_request_ledger_release(struct fc_request_ledger *ledger, struct fc_open_bin *bin)
{
    if (--bin->holders)
        return;
    report_bin(ledger, bin);
    for (int lane = 0; lane < ledger->lanes; lane++) {
        if (fc_bin_counts(ledger->scenario, bin->index))
            merge_tally(&ledger->totals->lanes[lane], &bin->lanes[lane], true);
        clear_tally(&bin->lanes[lane]);
    }
    bin->next_spare = ledger->spare;
    ledger->spare = bin;
}

void fc_request_ledger_turn(struct fc_request_ledger *ledger)
{
    int next = ledger->current->index + 1;
    fc_request_ledger_release(ledger, ledger->current);
    ledger->current = next < fc_bin_count(ledger->scenario) ? open_bin(ledger, next) : NULL;
}

static void count_in_month(struct fc_request_ledger *ledger, int lane, const struct fc_request_record *record)
{
    struct fc_month_tally *month =
        &ledger->months[fc_month_of(&ledger->period, record->arrival) * ledger->lanes + lane];
    month->requests++;
    month->breaches += record->cause != FC_NO_BREACH;
    month->completed += record->outcome == FC_COMPLETED;
    month->output_tokens += record->outcome == FC_COMPLETED ? record->output : 0;
}

void fc_request_ledger_end(struct fc_request_ledger *ledger, struct fc_open_bin *bin,
                           const struct fc_request_record *record)
{
    int lane = ledger->lanes == 1 ? 0 : fc_request_ledger_lane(ledger, record->workload, record->deployment);
    assert(lane >= 0);
    struct fc_request_tally *tally = &bin->lanes[lane];
    if (FC_RARELY(ledger->months))
        count_in_month(ledger, lane, record);
    tally->outcomes[record->outcome]++;
    tally->causes[record->cause]++;
    tally->rejections[record->rejection]++;
    tally->retries += record->retries;
    tally->preemptions += record->preemptions;
    if (record->outcome == FC_COMPLETED) {
        for (int i = 0; i < FC_KV_PLACES; i++)
            tally->hits[i] += record->hits[i];
        tally->input_tokens += record->input;
        tally->output_tokens += record->output;
        /* A job has no tokens. */
        if (record->output)
            fc_histogram_add(&tally->latencies[FC_TTFT], record->first_token - record->arrival);
        fc_histogram_add(&tally->latencies[FC_E2E], record->finish - record->arrival);
        if (record->output > 1)
            fc_histogram_add(&tally->latencies[FC_TPOT],
                             (record->finish - record->first_token) / (record->output - 1));
    }
    fc_request_ledger_release(ledger, bin);
}

void fc_request_ledger_bill(struct fc_request_ledger *ledger, int workload, int deployment,
                            struct fc_api_charge charge)
{
    if (!ledger->current || !fc_bin_counts(ledger->scenario, ledger->current->index))
        return;
    struct fc_request_tally *tally =
        &ledger->totals->lanes[fc_request_ledger_lane(ledger, workload, deployment)];
    tally->api.input += charge.input;
    tally->api.output += charge.output;
}

void fc_request_ledger_take(struct fc_request_ledger *ledger, int workload, int deployment,
                            struct fc_request_tally *tally)
{
    int lane = fc_request_ledger_lane(ledger, workload, deployment);
    merge_tally(&ledger->current->lanes[lane], tally, true);
    if (ledger->months) {
        int index = fc_month_of(&ledger->period, ledger->current->index * ledger->scenario->interval);
        struct fc_month_tally *month = &ledger->months[index * ledger->lanes + lane];
        month->requests += count_breaches(tally) + tally->causes[FC_NO_BREACH];
        month->breaches += count_breaches(tally);
        month->completed += tally->outcomes[FC_COMPLETED];
        month->output_tokens += tally->output_tokens;
    }
    clear_tally(tally);
}

void fc_request_ledger_close(struct fc_request_ledger *ledger)
{
    report_bin(ledger, ledger->totals);
}
