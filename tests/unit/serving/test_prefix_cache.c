/* A batch with a prefix cache, against a scheduler that keeps a count and an age for every single block. */
#include "tests/unit/check.h"

#include <string.h>

#include "models/base/random.h"
#include "models/serving/batch.h"

enum { REQUESTS = 50, STREAMS = 8, LONGEST = 120, BASE_NS = 1000, TOKEN_NS = 10 };

struct story {
    fc_time arrival, first_token, finish;
    int input, output, hit, preemptions;
    struct fc_prefix prefix;
};

struct block {
    int holders, age; /* an age of 0: it is not idle in the cache */
};

struct plain {
    const struct fc_engine *engine;
    struct story *stories;
    struct block blocks[STREAMS + REQUESTS][2 * LONGEST];
    int running[REQUESTS], waiting[REQUESTS], running_count, waiting_count;
    int known[REQUESTS], computed[REQUESTS], held[REQUESTS];
    int free, idle, clock;
};

static struct block *block_of(struct plain *plain, int id, int index)
{
    const struct fc_prefix *prefix = &plain->stories[id].prefix;
    int last_token = (index + 1) * plain->engine->kv.block_size - 1;
    if (last_token >= prefix->tokens && !prefix->continued)
        return &plain->blocks[STREAMS + id][index];
    const struct fc_stream *stream = prefix->stream;
    while (last_token < stream->offset)
        stream = stream->parent;
    return &plain->blocks[stream->id][index];
}

static int blocks_for(const struct plain *plain, int tokens)
{
    return (int)fc_ceil_div(tokens, plain->engine->kv.block_size);
}

static void allocate(struct plain *plain, int count)
{
    for (plain->free -= count; plain->idle > plain->free; plain->idle--) {
        struct block *oldest = NULL;
        for (int stream = 0; stream < STREAMS + REQUESTS; stream++)
            for (struct block *block = plain->blocks[stream];
                 block < plain->blocks[stream] + blocks_for(plain, 2 * LONGEST); block++)
                if (block->age && (!oldest || block->age < oldest->age))
                    oldest = block;
        assert_non_null(oldest);
        oldest->age = 0;
    }
}

/* The request's own copy of each full block gives way to one that is there already. */
static void publish(struct plain *plain, int id)
{
    while (plain->held[id] < plain->computed[id] / plain->engine->kv.block_size) {
        struct block *block = block_of(plain, id, plain->held[id]++);
        plain->free += block->holders > 0;
        plain->idle -= block->age > 0;
        *block = (struct block){block->holders + 1, 0};
    }
}

static void release(struct plain *plain, int id)
{
    publish(plain, id);
    plain->free += blocks_for(plain, plain->computed[id]) - plain->held[id];
    while (plain->held[id]) {
        struct block *block = block_of(plain, id, --plain->held[id]);
        if (--block->holders == 0) {
            block->age = ++plain->clock;
            plain->free++;
            plain->idle++;
        }
    }
    plain->computed[id] = 0;
}

static int growth(const struct plain *plain, int id, int budget)
{
    int after = FC_MIN(plain->known[id], plain->computed[id] + budget);
    return blocks_for(plain, after) - blocks_for(plain, plain->computed[id]);
}

static void grow(struct plain *plain, int id, int *budget, bool prefilling)
{
    int chunk = FC_MIN(plain->known[id] - plain->computed[id], *budget);
    allocate(plain, growth(plain, id, *budget));
    plain->computed[id] += chunk;
    *budget -= chunk;
    if (prefilling)
        publish(plain, id);
}

static bool admit(struct plain *plain, int *budget)
{
    int id = plain->waiting[0], size = plain->engine->kv.block_size, hits = 0, in_use = 0;
    for (; hits < (plain->known[id] - 1) / size; hits++) {
        const struct block *block = block_of(plain, id, hits);
        if (!block->holders && !block->age)
            break;
        in_use += block->holders > 0;
    }
    if (blocks_for(plain, plain->known[id]) - in_use > plain->free)
        return false;
    memmove(plain->waiting, plain->waiting + 1, (size_t)--plain->waiting_count * sizeof(int));
    plain->running[plain->running_count++] = id;
    if (!plain->stories[id].preemptions)
        plain->stories[id].hit = hits * size;
    plain->computed[id] = hits * size;
    plain->free -= hits;
    publish(plain, id);
    grow(plain, id, budget, true);
    return true;
}

/* Returns the tokens of the step. `decoding` tells which requests have emitted since they were admitted. */
static int schedule(struct plain *plain, bool *decoding)
{
    int budget = plain->engine->max_num_batched_tokens;
    bool preempted = false;
    for (int i = 0; i < plain->running_count; i++) {
        while (i < plain->running_count && growth(plain, plain->running[i], budget) > plain->free) {
            int victim = plain->running[--plain->running_count];
            release(plain, victim);
            memmove(plain->waiting + 1, plain->waiting, (size_t)plain->waiting_count++ * sizeof(int));
            plain->waiting[0] = victim;
            plain->stories[victim].preemptions++;
            decoding[victim] = false;
            preempted = true;
        }
        if (i < plain->running_count)
            grow(plain, plain->running[i], &budget, !decoding[plain->running[i]]);
    }
    while (!preempted && budget && plain->waiting_count &&
           plain->running_count < plain->engine->max_num_seqs && admit(plain, &budget))
        continue;
    return plain->engine->max_num_batched_tokens - budget;
}

/* The order in which requests that finish together let go is not defined, so such a story is not compared. */
static bool play_plainly(const struct fc_engine *engine, struct story *stories)
{
    struct plain plain = {engine, stories, .free = (int)engine->kv.capacity};
    bool decoding[REQUESTS] = {0};
    fc_time now = 0;
    for (int next = 0; next < REQUESTS || plain.running_count || plain.waiting_count;) {
        if (!plain.running_count && !plain.waiting_count)
            now = FC_MAX(now, stories[next].arrival);
        for (; next < REQUESTS && stories[next].arrival <= now; next++) {
            plain.known[next] = stories[next].input;
            plain.waiting[plain.waiting_count++] = next;
        }
        now += BASE_NS + TOKEN_NS * schedule(&plain, decoding);
        int kept = 0;
        for (int i = 0; i < plain.running_count; i++) {
            int id = plain.running[i];
            struct story *story = &stories[id];
            if (plain.computed[id] == plain.known[id]) {
                decoding[id] = true;
                if (plain.known[id]++ == story->input)
                    story->first_token = now;
            }
            if (plain.known[id] < story->input + story->output) {
                plain.running[kept++] = id;
            } else {
                story->finish = now;
                release(&plain, id);
            }
        }
        if (plain.running_count - kept > 1)
            return false;
        plain.running_count = kept;
    }
    return true;
}

struct trial {
    const struct story *stories;
    fc_time now;
};

static void first_token(void *context, struct fc_sequence *sequence)
{
    const struct trial *trial = context;
    assert_int_equal(trial->now, trial->stories[sequence->serial].first_token);
}

static void finished(void *context, struct fc_sequence *sequence)
{
    const struct trial *trial = context;
    const struct story *story = &trial->stories[sequence->serial];
    assert_int_equal(trial->now, story->finish);
    assert_int_equal(sequence->hits[FC_IN_GPU], story->hit);
    assert_int_equal(sequence->preemptions, story->preemptions);
}

static void play_batch(const struct fc_engine *engine, const struct story *stories, bool stepwise)
{
    static const struct fc_batch_listener listener = {first_token, finished};
    struct fc_sequence sequences[REQUESTS];
    struct fc_reuse reuse = {.caches = true, .cache.block_size = engine->kv.block_size};
    struct trial trial = {stories};
    struct fc_batch batch;
    fc_batch_init(&batch, engine, stepwise);
    batch.reuse = &reuse;
    for (int next = 0; next < REQUESTS || batch.end != FC_NEVER;) {
        trial.now = FC_MIN(batch.end, next < REQUESTS ? stories[next].arrival : FC_NEVER);
        for (; next < REQUESTS && stories[next].arrival == trial.now; next++) {
            sequences[next] = (struct fc_sequence){stories[next].input, stories[next].output, .serial = next,
                                                   .prefix = stories[next].prefix};
            fc_batch_add(&batch, &sequences[next], trial.now);
        }
        if (batch.end == trial.now)
            fc_batch_finish(&batch, &listener, &trial);
        if (batch.end == FC_NEVER)
            fc_batch_begin(&batch, trial.now);
    }
    assert_int_equal(batch.kv_used, 0);
    assert_int_equal(batch.waiting_count, 0);
    fc_batch_free(&batch);
    fc_prefix_cache_free(&reuse.cache);
}

static void invent(struct fc_random *random, struct fc_stream *streams, struct story *stories)
{
    for (int i = 0; i < STREAMS; i++) {
        const struct fc_stream *parent = i < 2 ? NULL : &streams[fc_random_index(random, i)];
        streams[i] = (struct fc_stream){parent, (uint64_t)i,
                                        parent ? parent->offset + 1 + fc_random_index(random, 15) : 0};
    }
    int gap = 2000 << fc_random_index(random, 6);
    for (int i = 0; i < REQUESTS; i++) {
        const struct fc_stream *stream = &streams[fc_random_index(random, STREAMS)];
        int shared = stream->offset + 1 + fc_random_index(random, LONGEST - stream->offset),
            kind = fc_random_index(random, 4);
        stories[i] =
            (struct story){.arrival = (i ? stories[i - 1].arrival : 0) + fc_random_index(random, gap),
                           .input = shared + (kind < 2 ? fc_random_index(random, 30) : 0),
                           .output = 1 + fc_random_index(random, 80)};
        if (kind)
            stories[i].prefix = (struct fc_prefix){stream, 0, shared, kind == 3};
    }
}

static fc_picos step_time(const void *model, const struct fc_step_shape *shape)
{
    (void)model;
    return (fc_picos)(BASE_NS + TOKEN_NS * shape->tokens) * FC_PICOS_PER_NS;
}

TEST(runs_of_blocks_behave_as_single_blocks_do)
{
    struct fc_decode_cost decode[9];
    for (int i = 0; i < 9; i++)
        decode[i] = (struct fc_decode_cost){step_time(NULL, &(struct fc_step_shape){.tokens = i})};
    int compared = 0, hits = 0, preemptions = 0;
    for (int seed = 0; seed < 150; seed++) {
        struct fc_random random = fc_random_stream((struct fc_seed){seed, 0}, "cache", "");
        int size = 4 << fc_random_index(&random, 3);
        struct fc_engine engine = {
            .max_num_seqs = 1 + fc_random_index(&random, 8),
            .max_num_batched_tokens = 16 << fc_random_index(&random, 5),
            .kv = {size, (2 * LONGEST + fc_random_index(&random, 300)) / size, 1, 0, FC_NO_WINDOW},
            .cost = {decode, step_time}};
        struct fc_stream streams[STREAMS];
        struct story stories[REQUESTS];
        invent(&random, streams, stories);
        if (!play_plainly(&engine, stories))
            continue;
        play_batch(&engine, stories, false);
        play_batch(&engine, stories, true);
        compared++;
        for (int i = 0; i < REQUESTS; i++) {
            hits += stories[i].hit > 0;
            preemptions += stories[i].preemptions;
        }
    }
    print_message("%d stories, %d hits, %d preemptions\n", compared, hits, preemptions);
    assert_true(compared > 50 && hits > 1000 && preemptions > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(runs_of_blocks_behave_as_single_blocks_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
