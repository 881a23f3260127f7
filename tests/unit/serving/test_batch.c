/* The batch against vLLM's scheduler written out literally, request by request and block by block. Leaping
 * and stepping share most of their code, so only this shows that the shared part is right. */
#include "tests/unit/check.h"

#include <string.h>

#include "models/base/random.h"
#include "models/serving/batch.h"

enum { REQUESTS = 60, MOST_SEQS = 12 };

struct story {
    fc_time arrival, first_token, finish;
    int input, output, preemptions;
};

struct totals {
    fc_wide kv_unit_picos;
    int64_t kv_peak;
};

static const fc_picos BASE = 3000123, PER_TOKEN = 70007, PER_CONTEXT = 1301, PER_WINDOW = 450;

static fc_picos step_time(const void *model, const struct fc_step_shape *shape)
{
    (void)model;
    return BASE + PER_TOKEN * shape->tokens + PER_CONTEXT * shape->context +
           PER_WINDOW * shape->window_context;
}

struct plain {
    const struct fc_engine *engine;
    struct story *stories;
    int running[REQUESTS], waiting[REQUESTS], running_count, waiting_count;
    int known[REQUESTS], computed[REQUESTS], chunk[REQUESTS];
    int64_t held[REQUESTS], free;
};

static int64_t units(const struct fc_kv_layout *kv, int tokens)
{
    int64_t total = tokens ? kv->state_units : 0;
    for (int first = 0; first < tokens; first += kv->block_size)
        total += kv->full_units + (first < kv->window_tokens ? kv->window_units : 0);
    return total;
}

static void grow(struct plain *plain, int id, int chunk, int *budget)
{
    int64_t needed = units(&plain->engine->kv, plain->computed[id] + chunk);
    plain->free -= needed - plain->held[id];
    plain->held[id] = needed;
    plain->chunk[id] = chunk;
    *budget -= chunk;
}

static bool schedule_running(struct plain *plain, int *budget)
{
    bool preempted = false;
    for (int i = 0; i < plain->running_count && *budget; i++) {
        int id = plain->running[i], chunk = FC_MIN(plain->known[id] - plain->computed[id], *budget);
        while (units(&plain->engine->kv, plain->computed[id] + chunk) - plain->held[id] > plain->free) {
            int victim = plain->running[--plain->running_count];
            plain->free += plain->held[victim];
            plain->held[victim] = plain->computed[victim] = 0;
            plain->stories[victim].preemptions++;
            memmove(plain->waiting + 1, plain->waiting, (size_t)plain->waiting_count++ * sizeof(int));
            plain->waiting[0] = victim;
            preempted = true;
            if (victim == id)
                return true;
        }
        grow(plain, id, chunk, budget);
    }
    return preempted;
}

static void schedule_waiting(struct plain *plain, int *budget, fc_time now)
{
    while (plain->waiting_count && *budget && plain->running_count < plain->engine->max_num_seqs) {
        int id = plain->waiting[0];
        if (plain->stories[id].arrival + plain->engine->front_end > now ||
            units(&plain->engine->kv, plain->known[id]) > plain->free)
            return;
        memmove(plain->waiting, plain->waiting + 1, (size_t)--plain->waiting_count * sizeof(int));
        plain->running[plain->running_count++] = id;
        grow(plain, id, FC_MIN(plain->known[id], *budget), budget);
    }
}

static void emit_tokens(struct plain *plain, fc_time now)
{
    int kept = 0;
    for (int i = 0; i < plain->running_count; i++) {
        int id = plain->running[i];
        struct story *story = &plain->stories[id];
        plain->computed[id] += plain->chunk[id];
        plain->chunk[id] = 0;
        if (plain->computed[id] == plain->known[id] && plain->known[id]++ == story->input)
            story->first_token = now;
        if (plain->known[id] == story->input + story->output) {
            story->finish = now;
            plain->free += plain->held[id];
        } else {
            plain->running[kept++] = id;
        }
    }
    plain->running_count = kept;
}

static struct totals play_plainly(const struct fc_engine *engine, struct story *stories)
{
    struct plain plain = {.engine = engine, .stories = stories, .free = engine->kv.capacity};
    struct totals totals = {0};
    fc_picos clock = 0;
    for (int arrived = 0; arrived < REQUESTS || plain.running_count || plain.waiting_count;) {
        for (; arrived < REQUESTS && stories[arrived].arrival <= clock / 1000; arrived++) {
            plain.known[arrived] = stories[arrived].input;
            plain.waiting[plain.waiting_count++] = arrived;
        }
        int budget = engine->max_num_batched_tokens;
        if (!schedule_running(&plain, &budget))
            schedule_waiting(&plain, &budget, clock / 1000);
        if (!plain.running_count) {
            clock = 1000 * (plain.waiting_count ? stories[plain.waiting[0]].arrival + engine->front_end
                                                : stories[arrived].arrival);
            continue;
        }
        struct fc_step_shape shape = {.tokens = engine->max_num_batched_tokens - budget};
        for (int i = 0; i < plain.running_count; i++) {
            shape.context += plain.computed[plain.running[i]];
            if (engine->kv.window_tokens != FC_NO_WINDOW)
                shape.window_context += FC_MIN(plain.computed[plain.running[i]], engine->kv.window_tokens);
        }
        clock += step_time(NULL, &shape);
        totals.kv_unit_picos += (fc_wide)step_time(NULL, &shape) * (engine->kv.capacity - plain.free);
        totals.kv_peak = FC_MAX(totals.kv_peak, engine->kv.capacity - plain.free);
        emit_tokens(&plain, clock / 1000);
    }
    return totals;
}

struct driver {
    struct fc_sequence sequences[REQUESTS];
    struct story *stories;
    fc_time now;
};

static void first_token(void *context, struct fc_sequence *sequence)
{
    struct driver *driver = context;
    driver->stories[sequence - driver->sequences].first_token = driver->now;
}

static void finished(void *context, struct fc_sequence *sequence)
{
    struct driver *driver = context;
    driver->stories[sequence - driver->sequences].finish = driver->now;
    driver->stories[sequence - driver->sequences].preemptions = sequence->preemptions;
}

static struct totals play_batch(const struct fc_engine *engine, struct story *stories, bool stepwise)
{
    static const struct fc_batch_listener listener = {first_token, finished};
    struct driver driver = {.stories = stories};
    struct fc_batch batch;
    fc_batch_init(&batch, engine, stepwise);
    for (int arrived = 0; arrived < REQUESTS || batch.end != FC_NEVER;) {
        driver.now = FC_MIN(batch.end, arrived < REQUESTS ? stories[arrived].arrival : FC_NEVER);
        for (;;) {
            if (batch.end == driver.now) {
                fc_batch_finish(&batch, &listener, &driver);
            } else if (arrived < REQUESTS && stories[arrived].arrival == driver.now) {
                driver.sequences[arrived] =
                    (struct fc_sequence){.input = stories[arrived].input, .output = stories[arrived].output};
                fc_batch_add(&batch, &driver.sequences[arrived++], driver.now);
            } else {
                break;
            }
        }
        if (batch.end == FC_NEVER)
            fc_batch_begin(&batch, driver.now);
    }
    assert_int_equal(batch.kv_used, 0);
    struct totals totals = {batch.usage.kv_unit_picos, batch.usage.kv_peak};
    fc_batch_free(&batch);
    return totals;
}

static struct fc_engine random_engine(struct fc_random *random, const struct fc_decode_cost *decode)
{
    struct fc_engine engine = {
        .max_num_seqs = 1 + fc_random_index(random, MOST_SEQS),
        .max_model_len = 1000,
        .kv = {.block_size = 1 + fc_random_index(random, 20), .full_units = 1, .window_tokens = FC_NO_WINDOW},
        .cost = {decode, step_time},
    };
    engine.max_num_batched_tokens = engine.max_num_seqs + fc_random_index(random, 150);
    engine.front_end = fc_random_index(random, 2) * fc_random_index(random, 20000);
    if (fc_random_index(random, 3) == 0) {
        engine.kv.full_units = fc_random_index(random, 3);
        engine.kv.window_units = 1 + fc_random_index(random, 3);
        engine.kv.window_tokens = engine.kv.block_size * (1 + fc_random_index(random, 12));
    }
    engine.kv.state_units = fc_random_index(random, 2) * fc_random_index(random, 30);
    engine.kv.capacity = units(&engine.kv, 400) * (10 + fc_random_index(random, 25)) / 10;
    return engine;
}

TEST(leap_and_stepwise_follow_the_literal_scheduler)
{
    struct fc_decode_cost decode[MOST_SEQS + 1];
    for (int n = 0; n <= MOST_SEQS; n++)
        decode[n] = (struct fc_decode_cost){BASE + PER_TOKEN * n, PER_CONTEXT, PER_WINDOW};
    int preemptions = 0;
    for (int seed = 0; seed < 400; seed++) {
        struct fc_random random = fc_random_stream((struct fc_seed){seed, 0}, "batch", "");
        struct fc_engine engine = random_engine(&random, decode);
        struct story expected[REQUESTS] = {0}, stories[2][REQUESTS];
        for (int i = 0, gap = 1 + fc_random_index(&random, 400000); i < REQUESTS; i++) {
            expected[i].arrival = i ? expected[i - 1].arrival + fc_random_index(&random, gap) : 0;
            expected[i].input = 1 + fc_random_index(&random, 200);
            expected[i].output = 1 + fc_random_index(&random, 200);
            stories[0][i] = stories[1][i] = expected[i];
        }
        struct totals plain = play_plainly(&engine, expected);
        for (int stepwise = 0; stepwise < 2; stepwise++) {
            struct totals totals = play_batch(&engine, stories[stepwise], stepwise);
            for (int i = 0; i < REQUESTS; i++) {
                assert_int_equal(stories[stepwise][i].first_token, expected[i].first_token);
                assert_int_equal(stories[stepwise][i].finish, expected[i].finish);
                assert_int_equal(stories[stepwise][i].preemptions, expected[i].preemptions);
                preemptions += expected[i].preemptions;
            }
            assert_true(totals.kv_unit_picos == plain.kv_unit_picos);
            assert_int_equal(totals.kv_peak, plain.kv_peak);
        }
    }
    assert_true(preemptions > 1000);
}

/* Every step takes 10 ns, and two requests arrive 5 ns apart. */
static fc_picos ten_nanoseconds(const void *model, const struct fc_step_shape *shape)
{
    (void)model;
    (void)shape;
    return 10000;
}

static void play_pair(struct fc_engine engine, fc_picos each_token, struct story *stories)
{
    const struct fc_decode_cost decode[] = {{0}, {each_token}, {each_token}};
    engine.max_num_seqs = 2;
    engine.max_model_len = 1000;
    engine.kv = (struct fc_kv_layout){
        .block_size = 1, .capacity = 1000, .full_units = 1, .window_tokens = FC_NO_WINDOW};
    engine.cost = (struct fc_step_cost){decode, ten_nanoseconds};
    for (int i = 0; i < REQUESTS; i++)
        stories[i] = (struct story){
            .arrival = i < 2 ? 5 * i : 10000 * i, .input = i == 1 ? 30 : 1, .output = i ? 1 : 21};
    play_batch(&engine, stories, false);
}

TEST(decoding_beside_a_prompt_gains_what_its_engine_gives)
{
    /* The first has a token at 10 ns and needs 20 more; the second's prompt then takes three steps. */
    struct story stories[REQUESTS];
    play_pair((struct fc_engine){.max_num_batched_tokens = 11}, 10000, stories);
    assert_true(stories[1].first_token == 40 && stories[0].finish == 210);
    play_pair((struct fc_engine){.max_num_batched_tokens = 11, .prefill_first = true}, 10000, stories);
    assert_true(stories[1].first_token == 40 && stories[0].finish == 240);
    /* At two tokens a step, the 20 take ten steps, with a prompt in them or not. */
    play_pair((struct fc_engine){.max_num_batched_tokens = 11, .accepted_drafts = 1000}, 5000, stories);
    assert_true(stories[1].first_token == 40 && stories[0].finish == 110);
    /* A prompt gets one rank's half of the budget, once four steps have passed since the last began. */
    play_pair((struct fc_engine){.max_num_batched_tokens = 20, .ranks = 2, .prefill_wait = 4}, 10000,
              stories);
    assert_true(stories[1].first_token == 70 && stories[0].finish == 210);
}

TEST(leap_equals_stepwise_with_ranks_speculation_and_prefill_first)
{
    struct fc_decode_cost decode[MOST_SEQS + 1];
    for (int n = 0; n <= MOST_SEQS; n++)
        decode[n] = (struct fc_decode_cost){BASE + PER_TOKEN * n, PER_CONTEXT, PER_WINDOW};
    for (int seed = 0; seed < 400; seed++) {
        struct fc_random random = fc_random_stream((struct fc_seed){seed, 0}, "ranks", "");
        struct fc_engine engine = random_engine(&random, decode);
        engine.ranks = 1 + fc_random_index(&random, 4);
        engine.max_num_batched_tokens *= engine.ranks;
        engine.prefill_first = fc_random_index(&random, 2);
        engine.prefill_wait = fc_random_index(&random, 2) * fc_random_index(&random, 40);
        engine.accepted_drafts = fc_random_index(&random, 2) * fc_random_index(&random, 3000);
        struct story stories[2][REQUESTS] = {0};
        for (int i = 0, gap = 1 + fc_random_index(&random, 400000); i < REQUESTS; i++) {
            stories[0][i].arrival = i ? stories[0][i - 1].arrival + fc_random_index(&random, gap) : 0;
            stories[0][i].input = 1 + fc_random_index(&random, 200);
            stories[0][i].output = 1 + fc_random_index(&random, 200);
            stories[1][i] = stories[0][i];
        }
        struct totals leapt = play_batch(&engine, stories[0], false),
                      stepped = play_batch(&engine, stories[1], true);
        for (int i = 0; i < REQUESTS; i++) {
            assert_true(stories[0][i].finish > stories[0][i].arrival);
            assert_int_equal(stories[0][i].first_token, stories[1][i].first_token);
            assert_int_equal(stories[0][i].finish, stories[1][i].finish);
        }
        assert_true(leapt.kv_unit_picos == stepped.kv_unit_picos);
        assert_true(leapt.kv_peak == stepped.kv_peak && leapt.kv_peak <= engine.kv.capacity);
    }
}

TEST(the_growth_of_kv_sums_as_it_does_step_by_step)
{
    struct fc_random random = fc_random_stream((struct fc_seed){1, 0}, "growth", "");
    for (int trial = 0; trial < 5000; trial++) {
        int64_t by_phase[40] = {0};
        int16_t narrow[2 * FC_COUNT(by_phase)] = {0};
        int phases = 1 + fc_random_index(&random, FC_COUNT(by_phase)), steps = fc_random_index(&random, 50);
        struct fc_kv_growth growth = {.by_phase = by_phase, .narrow = narrow, .phases = (uint32_t)phases};
        /* Some totals outgrow 16 bits, and some of those shrink again. */
        for (int i = 0; i < 8; i++)
            fc_kv_change(&growth, (uint32_t)fc_random_index(&random, phases), fc_random_index(&random, 8000));
        fc_kv_change(&growth, 0, 40000);
        fc_kv_change(&growth, 0, trial % 4 ? -40000 : 0);
        fc_kv_advance(&growth, trial);

        struct fc_kv_sums sums = fc_kv_sums(&growth, steps), expected = {0};
        for (int step = 0; step < steps; step++) {
            expected.last += by_phase[(trial + step) % phases];
            expected.plain += (uint64_t)expected.last;
            expected.weighted += (uint64_t)(step * expected.last);
        }
        assert_memory_equal(&sums, &expected, sizeof sums);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_growth_of_kv_sums_as_it_does_step_by_step),
        cmocka_unit_test(leap_and_stepwise_follow_the_literal_scheduler),
        cmocka_unit_test(decoding_beside_a_prompt_gains_what_its_engine_gives),
        cmocka_unit_test(leap_equals_stepwise_with_ranks_speculation_and_prefill_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
