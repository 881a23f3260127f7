/* Steps, for the winner and for each rival:
 *   1. Take the search's cheapest pick for each part.
 *   2. If the flow model judged it, set that beside the exact engine. The first correction applies to every
 * ladder, and a later one to its own; the search is then asked again.
 *   3. Judge it on fresh futures. If it fails, close its rung and those below, in the part whose workload
 * fell short, and go back to 1. */
#include "sim/plan/confirm/confirm.h"

#include <stdlib.h>
#include <string.h>

#include "sim/plan/confirm/overflow_limit.h"
#include "sim/plan/space/design.h"

/* By then the risk that is left for a look is too small for any to succeed. */
enum { MOST_LOOKS = 40, MOST_RIVAL_LOOKS = 8 };

#define LEAST_ALLOWANCE 0.25
/* A larger correction is likely to be one design's own, and would rule out others before they were checked.
 */
#define LEAST_SHARED_ALLOWANCE 0.7
#define SAME_COST 0.001
#define LONG_STEP 1.1
#define WORTH_REVIEWING 0.03
/* The search scales a fleet in proportion to its traffic, which for one of a node or two can be so far out.
 */
#define ERROR_OVER_THE_HORIZON 2.0

struct rivalry {
    const struct fc_finalist_list *finalists; /* NULL in the search for a winner */
    int part;
    enum {
        WITHOUT_API,
        WITHOUT_SPOT,
        OTHER_ACCELERATOR,
        OTHER_POLICY,
        THIRD_ACCELERATOR,
        ANY_OTHER,
        ON_INSTANCE,
        ON_INSTANCE_WITHOUT_API,
        API_ALONE,
        OVERFLOWS
    } kind;
    const char *instance;
};

/* Designs that differ only in their fine tuning are no choice to offer. */
static bool are_alike(const struct fc_ladder *ladder, const struct fc_ladder *other)
{
    const struct fc_design *a = fc_design_of(ladder), *b = fc_design_of(other);
    return ladder == other ||
           (a && b && a->replica == b->replica && a->policy == b->policy && a->buying == b->buying &&
            a->floor == b->floor && a->closes == b->closes && (a->overflow_at > 0) == (b->overflow_at > 0));
}

static bool is_api_alone(const struct fc_ladder *ladder)
{
    return fc_design_of(ladder) && !fc_design_of(ladder)->replica;
}

static bool is_rival(const struct fc_ladder *ladder, const void *context)
{
    const struct rivalry *rivalry = context;
    const struct fc_traits *traits = ladder->traits;
    if (rivalry->instance)
        return fc_is_on_instance(ladder, rivalry->instance) &&
               (rivalry->kind == ON_INSTANCE || !traits->uses_api);
    if (rivalry->kind == API_ALONE)
        return is_api_alone(ladder);
    if (rivalry->kind == OVERFLOWS)
        return traits->uses_api && !is_api_alone(ladder);
    for (int i = 0; i < rivalry->finalists->count; i++) {
        const struct fc_ladder *picked = rivalry->finalists->items[i]->parts[rivalry->part].ladder;
        if (are_alike(ladder, picked) || (rivalry->kind == WITHOUT_API && traits->uses_api) ||
            (rivalry->kind == WITHOUT_SPOT && (traits->uses_spot || !picked->traits->uses_spot)) ||
            ((rivalry->kind == OTHER_ACCELERATOR || rivalry->kind == THIRD_ACCELERATOR) &&
             strcmp(traits->accelerators, picked->traits->accelerators) == 0) ||
            (rivalry->kind == OTHER_POLICY && strcmp(traits->policies, picked->traits->policies) == 0))
            return false;
    }
    return true;
}

static bool is_contender(const struct fc_ladder *ladder, const void *context)
{
    (void)context;
    return ladder->is_contender;
}

static bool has_long_step(struct fc_pick pick)
{
    const double *sizes = pick.ladder->sizes;
    return sizes && pick.rung + 1 < pick.ladder->count && sizes[pick.rung + 1] > LONG_STEP * sizes[pick.rung];
}

/* A rival is sized on few futures, of which one can cost it a node. */
static bool would_win_if_smaller(const struct rivalry *rivalry, struct fc_pick pick)
{
    if (!rivalry->finalists || !pick.ladder || !pick.rung || pick.ladder->service->holds_in == 0 ||
        !has_long_step((struct fc_pick){pick.ladder, pick.rung - 1}))
        return false;
    double smaller =
        fc_screened_cost(pick) * pick.ladder->sizes[pick.rung - 1] / pick.ladder->sizes[pick.rung];
    return smaller <
           (1 + WORTH_REVIEWING) * fc_screened_cost(rivalry->finalists->items[0]->parts[rivalry->part]);
}

/* Fresh futures that one ladder found hard are as hard for the others, so the search goes on where it left
 * off, unless that is far dearer. It has no ladder where the search must start afresh. */
static struct fc_pick pick_after(struct fc_planner *planner, struct rivalry rivalry, struct fc_pick before)
{
    struct fc_service *service = &planner->parts[rivalry.part];
    struct fc_pick pick = {0};
    if (before.ladder && !before.ladder->is_ruled_out && rivalry.finalists)
        pick = fc_cheapest_of(planner, (struct fc_ladder_list){&before.ladder, 1}, FC_SHORTLIST);
    else if (before.ladder && service->holds_in > 0 && !has_long_step(before))
        pick = fc_cheapest_in(planner, service, (struct fc_ladder_filter){is_contender},
                              rivalry.finalists ? FC_SHORTLIST : FC_FINAL);
    return fc_screened_cost(pick) > LONG_STEP * fc_screened_cost(before) ? (struct fc_pick){0} : pick;
}

/* `before` has no ladder the first time. */
static struct fc_pick pick_for(struct fc_planner *planner, struct rivalry rivalry, struct fc_pick before)
{
    struct fc_service *service = &planner->parts[rivalry.part];
    struct fc_ladder_filter filter = {rivalry.finalists ? is_rival : NULL, &rivalry};
    enum fc_stage last = rivalry.finalists ? FC_SHORTLIST : FC_FINAL;
    struct fc_pick pick = pick_after(planner, rivalry, before), led = {0};
    if (!pick.ladder) {
        led = fc_cheapest_in(planner, service, filter, FC_SCREENING);
        pick = fc_cheapest_in(planner, service, filter, last);
    }
    struct fc_pick leaner = would_win_if_smaller(&rivalry, pick)
                                ? fc_cheapest_of(planner, (struct fc_ladder_list){&pick.ladder, 1}, FC_FINAL)
                                : pick;
    pick = leaner.ladder && leaner.rung < pick.rung ? leaner : pick;
    pick = pick.ladder ? fc_recall_set_aside(planner, pick, filter, last) : pick;
    const struct fc_pick failed[] = {before, led, {pick.rung ? pick.ladder : NULL, pick.rung - 1}};
    /* A rival may have been chosen for doing without the API. */
    for (size_t i = 0; i < FC_COUNT(failed); i++)
        if (failed[i].ladder && (!rivalry.finalists || failed[i].ladder->traits->uses_api))
            pick = fc_tighten_overflow(planner, failed[i], pick, last);
    return pick;
}

static double allowance_of(const struct fc_finalist *finalist, const struct fc_service *part)
{
    const struct fc_scenario *scenario = finalist->candidate->scenario;
    struct fc_correction correction = finalist->agreement.correction;
    for (int w = 0; w < scenario->workload_count; w++)
        if (fc_serves(part, scenario->workloads[w].name))
            correction = fc_correction_for(finalist->agreement.correction, w);
    return fmax((1 - correction.floor) / correction.slope, LEAST_ALLOWANCE);
}

/* True when that changes what the search takes to hold. */
static bool apply_correction(const struct fc_finalist *finalist)
{
    bool changes = false;
    for (int i = 0; finalist->agreement.futures && i < finalist->part_count; i++) {
        struct fc_ladder *own = finalist->parts[i].ladder;
        struct fc_service *service = own->service;
        double allowance = allowance_of(finalist, service);
        bool is_first = true;
        for (size_t j = 0; j < service->ladder_count; j++)
            is_first &= !service->ladders[j]->is_corrected;
        for (size_t j = 0; is_first && j < service->ladder_count; j++)
            if (service->ladders[j]->fidelity == FC_FLOW)
                service->ladders[j]->plain.results.allowance = fmax(allowance, LEAST_SHARED_ALLOWANCE);
        changes |= !own->is_corrected;
        own->plain.results.allowance = own->is_corrected ? own->plain.results.allowance : allowance;
        own->is_corrected = true;
    }
    return changes;
}

/* -1 when it is a job, which no part's size affects. */
static int part_at_fault(const struct fc_planner *planner, const struct fc_finalist *finalist, int earlier)
{
    if (planner->part_count == 1 || !finalist->fresh.runs.count)
        return planner->part_count == 1 ? 0 : earlier;
    int workload = finalist->judgement == FC_TOO_CLOSE ? finalist->bound_workload : finalist->fresh.weakest;
    for (int part = 0; part < planner->part_count; part++)
        if (fc_serves(&planner->parts[part], planner->whole.scenario->workloads[workload].name))
            return part;
    return -1;
}

static void close_rung(struct fc_pick pick, enum fc_judgement judgement)
{
    struct fc_ladder_results *results = &pick.ladder->plain.results;
    pick.ladder->is_ruled_out |= judgement == FC_TOO_RARE;
    if (results->is_monotone)
        results->lowest = FC_MAX(results->lowest, pick.rung + 1);
    else
        results->rungs[pick.rung].is_unusable = true;
}

/* A part that has no rival of the kind keeps the winner's pick. False when there is nothing to judge. */
static bool pick_all(struct fc_planner *planner, struct rivalry rivalry, struct fc_pick *picks)
{
    int found = 0;
    for (rivalry.part = 0; rivalry.part < planner->part_count; rivalry.part++) {
        struct fc_pick *pick = &picks[rivalry.part];
        *pick = pick_for(planner, rivalry, *pick);
        found += pick->ladder != NULL;
        if (!pick->ladder && rivalry.finalists)
            *pick = rivalry.finalists->items[0]->parts[rivalry.part];
    }
    return rivalry.finalists ? found : found == planner->part_count;
}

static struct fc_finalist *confirm_cheapest(struct fc_planner *planner, struct rivalry rivalry)
{
    enum fc_rigor rigor = rivalry.finalists ? FC_AS_RIVAL : FC_AS_WINNER;
    struct fc_pick *picks = FC_NEW(planner->arena, struct fc_pick, (size_t)planner->part_count);
    for (int looks = 0, part = 0; looks < (rivalry.finalists ? MOST_RIVAL_LOOKS : MOST_LOOKS); looks++) {
        planner->evaluator->stage = rivalry.finalists ? "3/7 finding runners-up" : "2/7 narrowing the choice";
        if (!pick_all(planner, rivalry, picks))
            return NULL;
        struct fc_finalist *finalist = fc_finalist_for(planner, picks, planner->part_count);
        planner->evaluator->stage = rivalry.finalists ? "3/7 confirming runners-up" : "2/7 confirming";
        if (!fc_check_finalist(planner, finalist, rigor))
            return NULL;
        if (apply_correction(finalist))
            continue;
        if (!fc_judge_finalist(planner, finalist, rigor))
            return NULL;
        if (finalist->judgement == FC_CONFIRMED)
            return finalist;
        if ((part = part_at_fault(planner, finalist, part)) < 0)
            return NULL;
        close_rung(picks[part], finalist->judgement);
    }
    return NULL;
}

/* Of those that were passed over though their mean met the target, the likeliest that would save enough. */
static struct fc_finalist *close_call_below(const struct fc_planner *planner, double cost)
{
    struct fc_finalist *best = NULL;
    for (struct fc_finalist *each = planner->judged; each; each = each->next)
        if (each->judgement == FC_TOO_CLOSE && each->fresh.cost < (1 - WORTH_REVIEWING) * cost &&
            (!best || each->fresh.ratio < best->fresh.ratio))
            best = each;
    return best;
}

struct fc_finalist *fc_find_winner(struct fc_planner *planner)
{
    struct fc_finalist *winner = confirm_cheapest(planner, (struct rivalry){0});
    struct fc_finalist *close =
        winner && planner->whole.holds_in == 0 ? close_call_below(planner, winner->fresh.cost) : NULL;
    return close && fc_review_close_call(planner, close) ? close : winner;
}

static bool is_listed(const struct fc_finalist_list *finalists, const struct fc_finalist *finalist)
{
    for (int i = 0; i < finalists->count; i++)
        if (finalists->items[i] == finalist || strcmp(finalists->items[i]->name, finalist->name) == 0)
            return true;
    return false;
}

/* It, or else the next rung up or tighter limit that passes; NULL when none does. A rival was sized on fewer
 * futures than a winner is, so it may first come down. */
static struct fc_finalist *climb_until_confirmed(struct fc_planner *planner, struct fc_finalist *rival)
{
    struct fc_pick *picks = FC_NEW(planner->arena, struct fc_pick, (size_t)rival->part_count);
    memcpy(picks, rival->parts, (size_t)rival->part_count * sizeof *picks);
    for (int part = 0; part < rival->part_count && rival->rigor != FC_AS_WINNER; part++) {
        struct fc_pick leaner =
            fc_cheapest_of(planner, (struct fc_ladder_list){&picks[part].ladder, 1}, FC_FINAL);
        picks[part] = leaner.ladder && leaner.rung < picks[part].rung ? leaner : picks[part];
    }
    rival = fc_finalist_for(planner, picks, rival->part_count);
    for (int looks = 0, part = 0; looks < MOST_RIVAL_LOOKS; looks++) {
        if (!fc_judge_finalist(planner, rival, FC_AS_WINNER))
            return NULL;
        if (rival->judgement == FC_CONFIRMED)
            return rival;
        if ((part = part_at_fault(planner, rival, part)) < 0 || rival->judgement == FC_TOO_RARE)
            return NULL;
        close_rung(picks[part], rival->judgement);
        struct fc_pick larger =
            fc_cheapest_of(planner, (struct fc_ladder_list){&picks[part].ladder, 1}, FC_SHORTLIST);
        picks[part] = picks[part].ladder->traits->uses_api
                          ? fc_tighten_overflow(planner, picks[part], larger, FC_SHORTLIST)
                          : larger;
        if (!picks[part].ladder)
            return NULL;
        rival = fc_finalist_for(planner, picks, rival->part_count);
    }
    return NULL;
}

bool fc_confirm_strictly(struct fc_planner *planner, struct fc_finalist_list *finalists, int index)
{
    struct fc_finalist *confirmed = climb_until_confirmed(planner, finalists->items[index]);
    if (confirmed && !is_listed(finalists, confirmed))
        finalists->items[index] = confirmed;
    return confirmed == finalists->items[index];
}

void fc_promote(struct fc_finalist_list *finalists, int index)
{
    struct fc_finalist *rival = finalists->items[index];
    memmove(finalists->items + 1, finalists->items, (size_t)index * sizeof *finalists->items);
    finalists->items[0] = rival;
}

static int cheaper_first(const void *left, const void *right, void *winner)
{
    const struct fc_finalist *a = *(struct fc_finalist *const *)left,
                             *b = *(struct fc_finalist *const *)right;
    double own = fc_cost_over(a, winner), other = fc_cost_over(b, winner);
    return own != other ? (own < other ? -1 : 1) : strcmp(a->name, b->name);
}

void fc_order_rivals(struct fc_finalist_list *finalists)
{
    qsort_r(finalists->items + 1, (size_t)finalists->count - 1, sizeof *finalists->items, cheaper_first,
            finalists->items[0]);
}

static bool has_rival(const struct rivalry *rivalry)
{
    for (int i = 0; i < rivalry->finalists->count; i++)
        if (is_rival(rivalry->finalists->items[i]->parts->ladder, rivalry))
            return true;
    return false;
}

/* Where terms are signed, only a finalist's cost over the horizon is known well enough to rule out a quote.
 */
static void add_on_instance(struct fc_planner *planner, struct fc_finalist_list *finalists,
                            struct rivalry rivalry)
{
    const struct fc_finalist *winner = finalists->items[0];
    if (has_rival(&rivalry))
        return;
    struct fc_pick pick = pick_for(planner, rivalry, (struct fc_pick){0});
    if (fc_screened_cost(pick) > ERROR_OVER_THE_HORIZON * fc_screened_cost(*winner->parts) || !pick.ladder ||
        !(pick.ladder->plain.runs[pick.rung].purchase.saving != 0 ||
          (winner->is_ranked_by_horizon && rivalry.kind == ON_INSTANCE)))
        return;
    struct fc_finalist *rival = confirm_cheapest(planner, rivalry);
    if (rival)
        finalists->items[finalists->count++] = rival;
}

/* The search rents a fleet in the months outside a term, when the API alone may cost less. That favours a
 * small fleet which overflows, so each instance's best without overflow is weighed too. */
static void add_named_instances(struct fc_planner *planner, struct fc_finalist_list *finalists)
{
    const struct fc_plan_limits *limits = &planner->whole.input.limits;
    if (planner->part_count > 1 || limits->finalists == 1)
        return;
    for (const struct fc_named_instance *each = planner->named; each; each = each->next) {
        add_on_instance(planner, finalists, (struct rivalry){finalists, .kind = ON_INSTANCE, each->name});
        if (limits->api && limits->quotes.count)
            add_on_instance(planner, finalists,
                            (struct rivalry){finalists, .kind = ON_INSTANCE_WITHOUT_API, each->name});
    }
}

/* A stated API may win over the horizon though it is dearer today, and it prices the months before a
 * delivery, and those of little traffic. So it is a finalist however few are asked for. */
static void add_api(struct fc_planner *planner, struct fc_finalist_list *finalists)
{
    bool matters = planner->whole.paths.level_varies;
    for (int i = 0; i < finalists->count; i++) {
        if (is_api_alone(finalists->items[i]->parts->ladder))
            return;
        struct fc_buyer buyer = fc_buyer_at(*finalists->items[i]->parts, finalists->items[i]->fresh.runs);
        matters |= fc_has_terms(&buyer);
    }
    struct fc_finalist *rival =
        matters && planner->whole.input.limits.api && planner->part_count == 1
            ? confirm_cheapest(planner, (struct rivalry){finalists, .kind = API_ALONE})
            : NULL;
    if (rival)
        finalists->items[finalists->count++] = rival;
}

/* The search keeps a fleet for the whole horizon. One that works held nodes until they end, and then gives
 * way to the API, may beat the API alone. */
static void add_overflow(struct fc_planner *planner, struct fc_finalist_list *finalists)
{
    struct rivalry rivalry = {finalists, .kind = OVERFLOWS};
    if (!planner->whole.input.limits.held.count || planner->part_count > 1 ||
        !is_api_alone(finalists->items[0]->parts->ladder) || has_rival(&rivalry))
        return;
    struct fc_finalist *rival = confirm_cheapest(planner, rivalry);
    if (rival)
        finalists->items[finalists->count++] = rival;
}

/* Overflow that saves nothing is not worth setting up. */
static bool undercuts(const struct fc_finalist_list *finalists, int index, double affordable)
{
    const struct fc_finalist *winner = finalists->items[0], *rival = finalists->items[index];
    const struct fc_design *design = fc_design_of(winner->parts->ladder);
    bool is_simpler = design && design->overflow_at > 0 && !rival->candidate->traits.uses_api;
    return fc_cost_over(rival, winner) < (is_simpler ? 1 + SAME_COST : 1 - SAME_COST) &&
           rival->fresh.cost <= affordable * (1 + (is_simpler ? SAME_COST : 0));
}

void fc_add_rivals(struct fc_planner *planner, struct fc_finalist_list *finalists)
{
    /* Whoever is told to use an API is shown the best fleet without it, even if that makes one finalist more.
     */
    bool needs_own = planner->whole.input.limits.api && finalists->items[0]->candidate->traits.uses_api;
    for (struct rivalry rivalry = {finalists, .kind = needs_own ? WITHOUT_API : WITHOUT_SPOT};
         rivalry.kind == WITHOUT_API || finalists->count < planner->whole.input.limits.finalists;) {
        struct fc_finalist *rival = confirm_cheapest(planner, rivalry);
        bool is_new = rival && !is_listed(finalists, rival);
        if (is_new)
            finalists->items[finalists->count++] = rival;
        if (rivalry.kind != ANY_OTHER)
            rivalry.kind++;
        else if (!is_new)
            break;
    }
    add_named_instances(planner, finalists);
    add_api(planner, finalists);
    add_overflow(planner, finalists);
    fc_order_rivals(finalists);
    /* In a closed loop, one that is cheaper for each request may have the larger bill. */
    double affordable =
        fmax(planner->whole.input.limits.budget * FC_MONTH / FC_HOUR, finalists->items[0]->fresh.cost);
    for (int i = 1; i < finalists->count; i++)
        if (undercuts(finalists, i, affordable) && fc_confirm_strictly(planner, finalists, i) &&
            undercuts(finalists, i, affordable))
            fc_promote(finalists, i);
    fc_order_rivals(finalists);
}
