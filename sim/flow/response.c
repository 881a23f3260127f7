/* Measures a response.
 *
 * A fleet's *saturation* is the rate at which it completes requests flat out, and a *load* is a share of
 * that. For each fleet size that a run comes near:
 *   1. An overloaded run finds the saturation.
 *   2. One run at each load gives the requests in flight and the distribution of headroom. Its length is a
 *      number of request lifetimes, since that is what makes observations independent.
 *   3. Caches can make a fleet that keeps up faster than one that is overloaded. Then higher loads follow,
 *      until it tips over.
 *   4. The points are put in order, and their variances smoothed.
 * Seeds are fixed, so a response is the same whichever thread measures it, and when. */
#include "sim/flow/response.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "sim/flow/load_scenario.h"

const int fc_fleet_sizes[FC_FLEET_SIZES] = {1, 2, 4, 8, 20, 64};

/* Those past saturation are for a deployment that turns requests away. The last four matter only if it has
 * caches: it then sees ever fewer turns of each session, and has ever more of their context to compute. */
static const double loads[FC_MOST_LOADS] = {0.02, 0.15, 0.3,  0.45, 0.58, 0.7, 0.8, 0.87, 0.93, 0.97,
                                            1.05, 1.2,  1.45, 1.75, 2.2,  3,   4.2, 6,    10,   25};
enum { TYPICAL_LOAD = 5, LOADS_WITHOUT_COLLAPSE = 16 };

enum { FEWEST_REQUESTS = 6000, MOST_REQUESTS = 60000, LIFETIMES = 50, LIFETIMES_PAST_THE_SLA = 8 };
enum { BREACHES_TO_SEE = 30, FEWEST_OF_A_WORKLOAD = 1500, ENOUGH_IN_FLIGHT = 500 };

/* A median request with less headroom than this breaches in any future. */
#define HOPELESS_HEADROOM 0.7
#define TRIAL_DIFFERENCE 1.3
#define NEARLY_FULL 0.8

/* Of a workload's requests, that an API gets. */
static const double api_shares[] = {1, 0.5, 0.2, 0.05, 0.01};

struct once {
    pthread_mutex_t lock;
    bool done;
};

struct size_work {
    struct once saturation, points[FC_MOST_LOADS], curve;
    struct fc_load_result flat_out, measured[FC_MOST_LOADS];
    struct fc_load_curve result;
};

/* A *trial* plays the fleet with one difference from the usual case, which comes last. */
enum { USUAL_TRIAL = FC_DIFFERENCES, TRIALS };

struct trial {
    struct once saturating, measuring;
    double saturation;
    struct fc_sensitivity result;
};

struct fc_response {
    pthread_mutex_t lock;
    struct size_work *sizes[FC_FLEET_SIZES];
    struct trial trials[TRIALS];
    struct once sensitivity, api;
    struct fc_sensitivity sensitivities[FC_DIFFERENCES];
    struct fc_load_result api_result;
    struct once pricing[FC_COUNT(api_shares)];
    double input_prices[FC_COUNT(api_shares)][FC_FLOW_WORKLOADS];
};

struct fc_response *fc_response_new(void)
{
    struct fc_response *response = fc_alloc(1, sizeof *response);
    pthread_mutex_init(&response->lock, NULL);
    pthread_mutex_init(&response->sensitivity.lock, NULL);
    pthread_mutex_init(&response->api.lock, NULL);
    for (int i = 0; i < TRIALS; i++) {
        pthread_mutex_init(&response->trials[i].saturating.lock, NULL);
        pthread_mutex_init(&response->trials[i].measuring.lock, NULL);
    }
    for (size_t i = 0; i < FC_COUNT(api_shares); i++)
        pthread_mutex_init(&response->pricing[i].lock, NULL);
    return response;
}

void fc_response_free(struct fc_response *response)
{
    for (int i = 0; i < FC_FLEET_SIZES; i++)
        free(response->sizes[i]);
    free(response);
}

/* True, with the lock held, for the one caller that must do the work. Others wait for it, or with `wait`
 * false go on. */
static bool begin(struct once *once, bool wait)
{
    if (wait)
        pthread_mutex_lock(&once->lock);
    else if (pthread_mutex_trylock(&once->lock))
        return false;
    if (!once->done)
        return true;
    pthread_mutex_unlock(&once->lock);
    return false;
}

static void finish(struct once *once)
{
    once->done = true;
    pthread_mutex_unlock(&once->lock);
}

static struct size_work *work_for(struct fc_response *response, int size_index)
{
    pthread_mutex_lock(&response->lock);
    struct size_work *work = response->sizes[size_index];
    if (!work) {
        work = response->sizes[size_index] = fc_alloc(1, sizeof *work);
        pthread_mutex_init(&work->saturation.lock, NULL);
        pthread_mutex_init(&work->curve.lock, NULL);
        for (int i = 0; i < FC_MOST_LOADS; i++)
            pthread_mutex_init(&work->points[i].lock, NULL);
    }
    pthread_mutex_unlock(&response->lock);
    return work;
}

static double lifetime_of(const struct fc_load_result *point)
{
    return point->in_flight / point->carried;
}

/* Enough to see each workload's target missed. */
static double fewest_requests(const struct fc_load_setup *setup)
{
    double requests = FEWEST_REQUESTS;
    for (int i = 0; i < setup->workload_count; i++) {
        double allowed = 1 - setup->scenario->workloads[setup->workloads[i].index].sla.target;
        requests = fmax(requests, fmax(BREACHES_TO_SEE / fmax(allowed, 1e-9), FEWEST_OF_A_WORKLOAD) /
                                      setup->workloads[i].share);
    }
    return fmin(requests, MOST_REQUESTS);
}

static bool is_hopeless(const struct fc_load_setup *setup, const struct fc_load_result *point)
{
    for (int i = 0; i < setup->workload_count; i++)
        if (point->levels[i].headroom[FC_MEDIAN] >= HOPELESS_HEADROOM)
            return false;
    return true;
}

/* `single` is the curve of one replica, which tells how long the run must be; NULL while that is measured. */
static struct fc_load plan_load(const struct fc_load_setup *setup, const struct fc_load_result *flat_out,
                                const struct size_work *single, int replicas, int index)
{
    struct fc_load load = {replicas, loads[index] * flat_out->carried, .seed = 100 * replicas + index};
    const struct fc_load_result *like = single ? &single->measured[index] : NULL;
    double slowest = flat_out->running / flat_out->carried;
    load.lifetime =
        like && like->carried > 0 ? fmin(lifetime_of(like), slowest) : slowest * fmin(loads[index], 1);
    double in_flight = replicas * fmin(load.rate, flat_out->carried) * load.lifetime;
    if (like && is_hopeless(setup, like) && like->levels[0].as_measured.limit == FC_LIMIT_TPOT)
        load.requests = fmax(FEWEST_REQUESTS / 2.0, LIFETIMES_PAST_THE_SLA * in_flight);
    else
        load.requests = fmax(fewest_requests(setup), fmin(LIFETIMES * in_flight, MOST_REQUESTS));
    load.requests = fmax(load.requests, LIFETIMES_PAST_THE_SLA * in_flight);
    /* Only those that it serves are judged. */
    load.requests *= fmax(loads[index] / loads[LOADS_WITHOUT_COLLAPSE - 1], 1);
    return load;
}

/* An overload fills the KV pool with running requests, which drives out the prefixes that would have saved
 * work. Returns how many loads have now been measured. */
static int go_past_saturation(const struct fc_load_setup *setup, struct size_work *work, int replicas)
{
    int count = FC_STABLE_LOADS;
    for (double share = loads[count - 1]; count < LOADS_WITHOUT_COLLAPSE; count++) {
        const struct fc_load_result *last = &work->measured[count - 1];
        if (last->carried == 0 || last->in_flight > NEARLY_FULL * work->flat_out.running)
            break;
        share *= FC_STEP_PAST_SATURATION;
        struct fc_load load = {replicas, share * work->flat_out.carried, fewest_requests(setup),
                               lifetime_of(last), .seed = 100 * replicas + count};
        fc_run_load(setup, &load, &work->measured[count]);
        if (work->measured[count].in_flight >= work->flat_out.running)
            break;
    }
    return count;
}

const struct fc_load_curve *fc_response_curve(struct fc_response *response, const struct fc_load_setup *setup,
                                              int size_index)
{
    struct size_work *work = work_for(response, size_index), *single = NULL;
    int replicas = fc_fleet_sizes[size_index] * setup->groups.replicas;
    int load_count = setup->max_queue == INT64_MAX ? FC_STABLE_LOADS
                     : fc_may_collapse(setup)      ? FC_MOST_LOADS
                                                   : LOADS_WITHOUT_COLLAPSE;
    if (size_index) {
        fc_response_curve(response, setup, 0);
        single = work_for(response, 0);
    }
    if (begin(&work->saturation, true)) {
        struct fc_load load = {replicas, .requests = 2 * FEWEST_REQUESTS, .seed = replicas};
        if (single && single->flat_out.carried > 0) {
            load.rate = single->flat_out.carried;
            load.lifetime = single->flat_out.running / load.rate;
        }
        fc_find_saturation(setup, load, &work->flat_out);
        finish(&work->saturation);
    }
    for (int pass = 0; pass < 2 && work->flat_out.carried > 0; pass++) {
        for (int i = 0; i < load_count; i++) {
            if (!begin(&work->points[i], pass))
                continue;
            struct fc_load load = plan_load(setup, &work->flat_out, single, replicas, i);
            fc_run_load(setup, &load, &work->measured[i]);
            finish(&work->points[i]);
        }
    }
    if (begin(&work->curve, true)) {
        work->result.replicas = replicas;
        if (load_count == FC_STABLE_LOADS && fc_reuses_prompts(setup))
            load_count = go_past_saturation(setup, work, replicas);
        fc_assemble_curve(setup, work->measured, load_count, &work->flat_out, &work->result);
        finish(&work->curve);
    }
    return &work->result;
}

bool fc_may_pile_up(const struct fc_load_setup *setup, int size_index)
{
    const struct fc_router *router = &setup->deployment->router;
    int replicas = fc_fleet_sizes[size_index] * setup->groups.replicas;
    bool is_recorded = false;
    for (int i = 0; i < setup->workload_count; i++)
        is_recorded |= setup->scenario->workloads[setup->workloads[i].index].traffic.replay.prefixes != NULL;
    return router->type->follows_prefixes && is_recorded && fc_reuses_prompts(setup) &&
           replicas <= router->load_factor && size_index + 1 < FC_FLEET_SIZES;
}

int fc_largest_size_index(struct fc_response *response, const struct fc_load_setup *setup)
{
    fc_response_curve(response, setup, 0);
    double in_flight = setup->groups.replicas * work_for(response, 0)->measured[TYPICAL_LOAD].in_flight;
    double to_fill_caches =
        fc_requests_to_fill_caches(setup, setup->groups.replicas * work_for(response, 0)->flat_out.carried);
    int index = 1;
    while (index + 1 < FC_FLEET_SIZES && fc_fleet_sizes[index] * in_flight < ENOUGH_IN_FLIGHT &&
           (index < 2 || fc_fleet_sizes[index + 1] * to_fill_caches < FC_MOST_WARM_UP_REQUESTS))
        index++;
    while (fc_may_pile_up(setup, index))
        index++;
    return index;
}

/* The load nearest to where the first workload begins to miss its target. */
static int load_at_knee(const struct size_work *work)
{
    int index = 1;
    while (index + 3 < FC_STABLE_LOADS && work->measured[index + 1].breach_ratio <= 1)
        index++;
    return index;
}

/* Over the part of the tail that decides a verdict. */
static double mean_log_headroom(const struct fc_load_setup *setup, const struct fc_load_result *point)
{
    enum { FIRST = 8, LAST = 14 };
    double sum = 0;
    for (int i = 0; i < setup->workload_count; i++)
        for (int q = FIRST; q <= LAST; q++)
            sum += setup->workloads[i].share * log(fmax(point->levels[i].headroom[q], 0.05)) /
                   (LAST - FIRST + 1);
    return sum;
}

/* Every trial has the same seeds, so chance all but cancels from their ratios. */
static struct fc_load trial_load(const struct size_work *work, int trial)
{
    static const struct fc_load trials[TRIALS] = {[FC_LONGER_PROMPTS] = {.input_factor = TRIAL_DIFFERENCE},
                                                  [FC_LONGER_ANSWERS] = {.output_factor = TRIAL_DIFFERENCE},
                                                  [FC_MORE_KV_ROOM] = {.kv_factor = 1 / TRIAL_DIFFERENCE}};
    struct fc_load load = trials[trial];
    load.replicas = work->result.replicas;
    return load;
}

static double saturate_trial(const struct fc_load_setup *setup, const struct size_work *work, int trial)
{
    struct fc_load_result result;
    struct fc_load load = trial_load(work, trial);
    load.rate = work->flat_out.carried;
    load.lifetime = work->flat_out.running / load.rate;
    load.requests = FEWEST_REQUESTS;
    return fmax(fc_find_saturation(setup, load, &result), 1e-12);
}

/* Each is harder than the usual case, by no more than work that goes with the square of a length. */
static struct fc_sensitivity measure_trial(const struct fc_load_setup *setup, const struct size_work *work,
                                           const struct trial *trials, int trial)
{
    struct fc_load_result result = {0};
    struct fc_load load = trial_load(work, trial);
    double most = trials[USUAL_TRIAL].saturation,
           saturation =
               fmin(fmax(trials[trial].saturation, most / (TRIAL_DIFFERENCE * TRIAL_DIFFERENCE)), most);
    int knee = load_at_knee(work);
    load.rate = loads[knee] * saturation;
    load.lifetime = lifetime_of(&work->measured[knee]);
    load.requests = 2 * FEWEST_REQUESTS;
    if (most > 1e-12)
        fc_run_load(setup, &load, &result);
    return (struct fc_sensitivity){-log(saturation), -mean_log_headroom(setup, &result),
                                   log(fmax(result.in_flight, 1e-12))};
}

static bool applies(const struct fc_load_setup *setup, int trial)
{
    return trial != FC_MORE_KV_ROOM ||
           setup->deployment->pools->hardware.engine.kv.capacity != FC_KV_UNLIMITED;
}

/* Threads that need the same response share its trials. */
static void run_trials(const struct fc_load_setup *setup, const struct size_work *work, struct trial *trials)
{
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < TRIALS; i++) {
            if (!applies(setup, i) || !begin(&trials[i].saturating, pass))
                continue;
            trials[i].saturation = saturate_trial(setup, work, i);
            finish(&trials[i].saturating);
        }
    }
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < TRIALS; i++) {
            if (!applies(setup, i) || !begin(&trials[i].measuring, pass))
                continue;
            trials[i].result = measure_trial(setup, work, trials, i);
            finish(&trials[i].measuring);
        }
    }
}

const struct fc_sensitivity *fc_response_sensitivities(struct fc_response *response,
                                                       const struct fc_load_setup *setup)
{
    /* In a fleet of two, a bound on a replica's load seldom binds, so caches are tried in a larger one. */
    int size_index = fc_reuses_prompts(setup) ? 2 : 1;
    size_index -= setup->groups.replicas > 1;
    while (fc_may_pile_up(setup, size_index))
        size_index++;
    if (!fc_response_curve(response, setup, size_index)->count)
        return response->sensitivities;
    run_trials(setup, work_for(response, size_index), response->trials);
    if (!begin(&response->sensitivity, true))
        return response->sensitivities;
    struct fc_sensitivity usual = response->trials[USUAL_TRIAL].result;
    for (int i = 0; i < FC_DIFFERENCES && applies(setup, i); i++) {
        struct fc_sensitivity other = response->trials[i].result;
        double change = i == FC_MORE_KV_ROOM ? -log(TRIAL_DIFFERENCE) : log(TRIAL_DIFFERENCE);
        double more = other.work - usual.work;
        /* Work is taken to be linear in a length. */
        more = i == FC_MORE_KV_ROOM ? more / change : expm1(more) / expm1(change);
        response->sensitivities[i] = (struct fc_sensitivity){more, (other.latency - usual.latency) / change,
                                                             (other.in_flight - usual.in_flight) / change};
    }
    finish(&response->sensitivity);
    return response->sensitivities;
}

const struct fc_load_result *fc_api_response(struct fc_response *response, const struct fc_load_setup *setup)
{
    if (begin(&response->api, true)) {
        fc_run_load(setup, &(struct fc_load){1, 1, fewest_requests(setup)}, &response->api_result);
        finish(&response->api);
    }
    return &response->api_result;
}

static double input_price_at(struct fc_response *response, const struct fc_load_setup *setup, int workload,
                             size_t index)
{
    if (begin(&response->pricing[index], true)) {
        for (int w = 0; w < setup->workload_count; w++)
            response->input_prices[index][w] = fc_measure_input_price(setup, w, api_shares[index]);
        finish(&response->pricing[index]);
    }
    return response->input_prices[index][workload];
}

double fc_api_input_price(struct fc_response *response, const struct fc_load_setup *setup, int workload,
                          double share)
{
    size_t below = 0;
    while (below + 1 < FC_COUNT(api_shares) && api_shares[below] > share)
        below++;
    double price = input_price_at(response, setup, workload, below);
    if (!below || share <= api_shares[below])
        return price;
    return price + (input_price_at(response, setup, workload, below - 1) - price) *
                       log(share / api_shares[below]) / log(api_shares[below - 1] / api_shares[below]);
}
