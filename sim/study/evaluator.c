#include "sim/study/evaluator.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "sim/input/whole_periods.h"
#include "sim/study/program_identity.h"
#include "sim/study/thread_pool.h"

enum { MOST_SERIES_BINS = 4100 };

struct slot {
    uint64_t key;
    struct fc_run_outcome *outcome; /* NULL until it has been played */
    bool is_queued;
};

static int compare_slots(const void *left, const void *right)
{
    uint64_t a = ((const struct slot *)left)->key, b = ((const struct slot *)right)->key;
    return (a > b) - (a < b);
}

static void free_outcome(void *slot)
{
    free(((struct slot *)slot)->outcome);
}

bool fc_evaluator_open(struct fc_evaluator *evaluator, const struct fc_scenario *scenario,
                       const char *cache_path)
{
    evaluator->began = fc_clock_seconds();
    evaluator->library = fc_flow_library_new();
    evaluator->threads = evaluator->threads > 0 ? evaluator->threads : fc_usable_processors();
    evaluator->program = fc_hash_text(0, fc_program_identity(scenario, &evaluator->arena));
    return !cache_path || (evaluator->cache = fc_run_cache_open(cache_path, evaluator->error));
}

static bool was_used(void *context, int64_t key)
{
    const struct fc_evaluator *evaluator = context;
    return tfind(&(struct slot){(uint64_t)key}, &evaluator->outcomes, compare_slots);
}

void fc_evaluator_close(struct fc_evaluator *evaluator, bool is_finished)
{
    fc_run_cache_close(evaluator->cache, is_finished ? was_used : NULL, evaluator);
    fc_flow_library_free(evaluator->library);
    tdestroy(evaluator->outcomes, free_outcome);
    fc_arena_free(&evaluator->arena);
}

double fc_budget_used(const struct fc_evaluator *evaluator)
{
    return fmax((double)evaluator->runs / (double)evaluator->most_runs,
                (fc_clock_seconds() - evaluator->began) / evaluator->most_seconds);
}

static uint64_t hash_real(uint64_t hash, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return fc_hash(hash, bits);
}

static uint64_t key_of(const struct fc_evaluator *evaluator, const struct fc_task *task)
{
    const struct fc_future *future = &task->future;
    const struct fc_stress *stress = &future->stress;
    const double facts[] = {future->seed.replication, future->known,       future->shares_speed,
                            stress->traffic,          stress->lengths,     stress->hostility,
                            (double)stress->ahead,    stress->step_factor, task->fidelity,
                            task->with_series,        task->slice,         task->repeat,
                            stress->profile_error};
    uint64_t key = fc_hash(fc_hash(evaluator->program, task->identity), (uint64_t)future->seed.seed);
    for (size_t i = 0; i < FC_COUNT(facts); i++)
        key = hash_real(key, facts[i]);
    for (size_t i = 0; i < task->excerpt_count; i++)
        key = fc_hash(fc_hash(key, (uint64_t)task->excerpts[i].from), (uint64_t)task->excerpts[i].to);
    return fc_hash_text(key, stress->accelerator ? stress->accelerator : "");
}

fc_time fc_series_bin(const struct fc_scenario *scenario)
{
    static const int minutes[] = {5, 10, 30, 60, 180, 720, 1440};
    fc_time narrow = scenario->duration < 6 * FC_HOUR ? FC_MINUTE : 0;
    for (size_t i = 0; !narrow && i < FC_COUNT(minutes); i++)
        narrow =
            scenario->duration / (minutes[i] * FC_MINUTE) < MOST_SERIES_BINS ? minutes[i] * FC_MINUTE : 0;
    return narrow && scenario->burn_in % narrow == 0 ? narrow : scenario->interval;
}

/* Each bin takes time. But a monthly cost weighs the bins where the run ends part of the way through a
 * period. */
static void choose_bins(const struct fc_task *task, struct fc_world *world)
{
    struct fc_scenario *scenario = &world->scenario;
    fc_time period = fc_monthly_period(scenario, &world->strategy);
    if (task->with_series)
        scenario->interval = fc_series_bin(scenario);
    else if (scenario->burn_in % FC_DAY == 0 && (!period || period == FC_NEVER))
        scenario->interval = FC_MAX(scenario->interval, FC_DAY);
}

static struct fc_run_result *play_world(struct fc_flow_library *library, const struct fc_task *task,
                                        const struct fc_world *world, const struct fc_run_options *options,
                                        struct fc_limit_counts *missed, struct fc_error *error)
{
    int replication = task->future.seed.replication;
    if (task->fidelity == FC_EXACT)
        return fc_simulate(&world->scenario, &world->strategy, replication, options, error);
    /* Only a run that is reduced to an outcome counts the limits that it missed. */
    bool is_for_outcome = missed != NULL;
    return fc_flow_simulate(&(struct fc_flow_task){library,
                                                   {task->subject, task->subject->strategies},
                                                   {&world->scenario, &world->strategy},
                                                   replication,
                                                   options,
                                                   missed,
                                                   .sums_latencies = is_for_outcome,
                                                   .length_factor = task->future.stress.lengths,
                                                   .repeat = task->repeat},
                            error);
}

struct fc_run_result *fc_play_task(struct fc_flow_library *library, const struct fc_task *task,
                                   const struct fc_run_options *options, struct fc_error *error)
{
    struct fc_arena arena = {0};
    struct fc_run_result *result = play_world(
        library, task, fc_world_in(&arena, task->futures, task->subject->strategies, &task->future), options,
        NULL, error);
    fc_arena_free(&arena);
    return result;
}

struct breach_counter {
    const struct fc_scenario *scenario;
    struct fc_limit_counts *missed;
};

static void count_breach(void *context, const struct fc_request_record *record)
{
    const struct breach_counter *counter = context;
    if (record->cause != FC_NO_BREACH && record->arrival >= counter->scenario->burn_in)
        counter->missed[record->workload]
            .of[fc_missed_limit(&counter->scenario->workloads[record->workload].sla, record)]++;
}

/* NULL when it was stopped. */
static struct fc_run_outcome *play(struct fc_flow_library *library, const struct fc_task *task,
                                   const atomic_bool *stop)
{
    struct fc_arena arena = {0};
    struct fc_error error;
    struct fc_world *world = fc_world_in(&arena, task->futures, task->subject->strategies, &task->future);
    struct breach_counter counter = {
        &world->scenario, FC_NEW(&arena, struct fc_limit_counts, (size_t)world->scenario.workload_count)};
    choose_bins(task, world);
    if (task->excerpt_count)
        fc_keep_excerpts(&arena, world, task->excerpts, task->excerpt_count, FC_MAX(task->slice, 1));
    const struct fc_run_options options = {.on_request = count_breach,
                                           .context = &counter,
                                           .stop = stop,
                                           .keep_node_log = true,
                                           .slice = task->slice};
    struct fc_run_result *result = play_world(library, task, world, &options, counter.missed, &error);
    struct fc_run_outcome *outcome = result
                                         ? fc_summarize_run(world, result, counter.missed, task->with_series)
                                     : *stop ? NULL
                                             : fc_failed_outcome(world, error.text);
    fc_run_result_free(result);
    fc_arena_free(&arena);
    return outcome;
}

struct batch {
    struct fc_evaluator *evaluator;
    atomic_bool stop;
    void (*work)(void *context, size_t index);
    void *context;

    struct job {
        const struct fc_task *task;
        struct slot *slot;
    } * jobs;
    pthread_mutex_t saving;
    bool save_failed;
};

static bool do_work(void *context, int64_t index, int thread)
{
    struct batch *batch = context;
    (void)thread;
    batch->work(batch->context, (size_t)index);
    return !batch->stop;
}

static bool watch(void *context)
{
    struct batch *batch = context;
    struct fc_evaluator *evaluator = batch->evaluator;
    if (evaluator->on_progress &&
        !evaluator->on_progress(evaluator->context, evaluator->stage, evaluator->runs))
        evaluator->status = FC_STOPPED;
    bool is_late = fc_clock_seconds() - evaluator->began > evaluator->most_seconds;
    evaluator->is_spent |= is_late;
    if (is_late || evaluator->status != FC_DONE)
        batch->stop = true;
    return !batch->stop;
}

static bool run_batch(struct batch *batch, size_t count)
{
    struct fc_evaluator *evaluator = batch->evaluator;
    bool done =
        !count || fc_run_jobs(&(struct fc_jobs){(int64_t)count, evaluator->threads, do_work, watch, batch});
    if (batch->save_failed)
        evaluator->status = FC_FAILED;
    else if (evaluator->status == FC_STOPPED)
        fc_error_set(evaluator->error, FC_NOWHERE, "interrupted%s",
                     evaluator->cache ? "; the same command carries on from the runs made so far" : "");
    return done;
}

bool fc_share_out(struct fc_evaluator *evaluator, size_t count, void (*work)(void *context, size_t index),
                  void *context)
{
    return evaluator->status == FC_DONE && run_batch(&(struct batch){evaluator, false, work, context}, count);
}

static void play_job(void *context, size_t index)
{
    struct batch *batch = context;
    struct fc_evaluator *evaluator = batch->evaluator;
    struct slot *slot = batch->jobs[index].slot;
    slot->outcome = play(evaluator->library, batch->jobs[index].task, &batch->stop);
    pthread_mutex_lock(&batch->saving);
    if (slot->outcome && evaluator->cache && !batch->save_failed &&
        !fc_run_cache_add(evaluator->cache, slot->key, slot->outcome, evaluator->error))
        batch->stop = batch->save_failed = true;
    pthread_mutex_unlock(&batch->saving);
}

static struct slot *slot_for(struct fc_evaluator *evaluator, uint64_t key)
{
    struct slot *const *found = tfind(&(struct slot){key}, &evaluator->outcomes, compare_slots);
    if (found)
        return *found;
    struct slot *added = FC_NEW(&evaluator->arena, struct slot, 1);
    added->key = key;
    fc_allocated(tsearch(added, &evaluator->outcomes, compare_slots));
    return added;
}

/* Whether it must be played now. */
static bool admit(struct fc_evaluator *evaluator, struct slot *slot)
{
    if (slot->outcome || slot->is_queued || !fc_evaluator_can_run(evaluator))
        return false;
    if (evaluator->runs == evaluator->most_runs) {
        evaluator->is_spent = true;
        return false;
    }
    evaluator->runs++;
    slot->outcome = evaluator->cache ? fc_run_cache_find(evaluator->cache, slot->key) : NULL;
    evaluator->resumed += slot->outcome != NULL;
    return slot->is_queued = !slot->outcome;
}

bool fc_evaluate(struct fc_evaluator *evaluator, const struct fc_task *tasks, size_t count,
                 const struct fc_run_outcome **outcomes)
{
    struct batch batch = {evaluator,
                          false,
                          play_job,
                          &batch,
                          fc_alloc(count + 1, sizeof *batch.jobs),
                          PTHREAD_MUTEX_INITIALIZER};
    struct slot **slots = fc_alloc(count + 1, sizeof *slots);
    size_t queued = 0;
    for (size_t i = 0; i < count; i++)
        if (admit(evaluator, slots[i] = slot_for(evaluator, key_of(evaluator, &tasks[i]))))
            batch.jobs[queued++] = (struct job){&tasks[i], slots[i]};
    run_batch(&batch, queued);
    for (size_t i = 0; i < queued; i++) {
        batch.jobs[i].slot->is_queued = false;
        evaluator->runs -= !batch.jobs[i].slot->outcome;
    }
    bool all = true;
    for (size_t i = 0; i < count; i++)
        all &= (outcomes[i] = slots[i]->outcome) != NULL;
    free(slots);
    free(batch.jobs);
    return all;
}
