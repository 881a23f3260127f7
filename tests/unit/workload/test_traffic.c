/* Sources, prefixes and the input cache, against direct counts. */
#include "tests/unit/check.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sim/input/sections.h"
#include "sim/input/text/input_cache.h"
#include "sim/input/text/yaml.h"
#include "sim/input/traffic/traffic_read.h"

enum { ROWS = 300, BLOCK = 4, MOST_BLOCKS = 12 };

struct chain {
    int ids[MOST_BLOCKS], count, input;
};

struct fixture {
    struct fc_arena arena;
    struct fc_error error;
    struct fc_reader reader;
    char path[32];
    struct chain chains[ROWS];
};

/* Row i arrives at second i / 3 and has output i + 1. It extends or branches from a random earlier row. */
static int set_up(void **state)
{
    struct fixture *self = *state = fc_alloc(1, sizeof *self);
    self->reader = (struct fc_reader){.arena = &self->arena, .error = &self->error};
    snprintf(self->path, sizeof self->path, "/tmp/fleetcast-test-XXXXXX");
    FILE *file = fdopen(mkstemp(self->path), "w");
    struct fc_random random = fc_random_stream((struct fc_seed){1, 0}, "chains", "");
    for (int i = 0; i < ROWS; i++) {
        struct chain *chain = &self->chains[i];
        *chain = self->chains[fc_random_index(&random, i + 1)];
        int kept = fc_random_index(&random, chain->count + 1);
        chain->count = FC_MAX(kept, 1) + fc_random_index(&random, MOST_BLOCKS - FC_MAX(kept, 1) + 1);
        for (int j = kept; j < chain->count; j++)
            chain->ids[j] = fc_random_index(&random, 3);
        chain->input = chain->count * BLOCK - fc_random_index(&random, BLOCK);
        fprintf(
            file,
            "{\"timestamp\": %d, \"input_length\": %d, \"output_length\": %d, \"part\": %d, \"hash_ids\": [",
            i / 3 * 1000, chain->input, i + 1, i % 2);
        for (int j = 0; j < chain->count; j++)
            fprintf(file, "%s%d", j ? ", " : "", chain->ids[j]);
        fputs("]}\n", file);
    }
    return fclose(file);
}

static int tear_down(void **state)
{
    struct fixture *self = *state;
    unlink(self->path);
    fc_arena_free(&self->arena);
    free(self);
    return 0;
}

static const struct fc_traffic *read_traffic(struct fc_reader *reader, const char *name, const char *text)
{
    struct fc_node *node = fc_yaml_parse(reader, text, "test");
    struct fc_workload *workload = FC_NEW(reader->arena, struct fc_workload, 1);
    struct fc_recording recording;
    node->key = name;
    return fc_bind(reader, node, fc_workload_params, workload) &&
                   fc_read_traffic(reader, node, &workload->traffic, &recording)
               ? &workload->traffic
               : NULL;
}

static struct fc_source start(struct fixture *self, const char *name, fc_time duration, const char *text)
{
    const struct fc_traffic *traffic = read_traffic(&self->reader, name, text);
    assert_non_null(traffic);
    return fc_source_start(&self->arena, traffic, duration, (struct fc_seed){1, 0}, name);
}

static const char *replay(struct fixture *self, const char *keys, double scale)
{
    return fc_arena_printf(&self->arena, "{trace: {file: %s, block_tokens: %d, %s}, scale: %g}", self->path,
                           BLOCK, keys, scale);
}

static int shared_tokens(struct fc_prefix a, struct fc_prefix b)
{
    for (struct fc_token_run mine, theirs; fc_prefix_pop(&a, &mine);) {
        assert_true(mine.from < mine.to);
        for (struct fc_prefix walk = b; fc_prefix_pop(&walk, &theirs);)
            if (mine.id == theirs.id)
                return FC_MIN(mine.to, theirs.to);
    }
    return 0;
}

static int shared_by_hashes(const struct chain *a, const struct chain *b)
{
    int blocks = 0;
    while (blocks < FC_MIN(a->count, b->count) && a->ids[blocks] == b->ids[blocks])
        blocks++;
    return FC_MIN(blocks * BLOCK, FC_MIN(a->input, b->input));
}

static struct fc_prefix *take_prefixes(struct fixture *self, struct fc_source *source, int count)
{
    struct fc_prefix *prefixes = FC_NEW(&self->arena, struct fc_prefix, ROWS);
    for (int i = 0; i < count; i++) {
        assert_true(source->next != FC_NEVER);
        int row = fc_source_take(source).output - 1;
        prefixes[row] = source->prefix;
    }
    return prefixes;
}

static void check_sharing(const struct fixture *self, const struct fc_prefix *a, const struct fc_prefix *b,
                          bool expected)
{
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < ROWS; j++)
            if (a[i].stream && b[j].stream)
                assert_int_equal(shared_tokens(a[i], b[j]),
                                 expected ? shared_by_hashes(&self->chains[i], &self->chains[j]) : 0);
}

static void streams_share_what_hash_chains_share(void **state)
{
    for (int repeats = 0; repeats < 2; repeats++) {
        struct fc_source source =
            start(*state, "a", FC_HOUR,
                  replay(*state, repeats ? "loop: true, repeat_prompts: true" : "loop: true", 1));
        const struct fc_prefix *first = take_prefixes(*state, &source, ROWS),
                               *second = take_prefixes(*state, &source, ROWS);
        check_sharing(*state, first, first, true);
        check_sharing(*state, second, second, true);
        check_sharing(*state, first, second, repeats);
    }
}

static void parts_of_a_log_share_prompts_and_copies_do_not(void **state)
{
    struct fc_source even = start(*state, "a", FC_HOUR, replay(*state, "where: {part: 0}", 1)),
                     odd = start(*state, "b", FC_HOUR, replay(*state, "where: {part: 1}", 1));
    check_sharing(*state, take_prefixes(*state, &even, ROWS / 2), take_prefixes(*state, &odd, ROWS / 2),
                  true);
    struct fc_source one = start(*state, "a", FC_HOUR, replay(*state, "", 1)),
                     other = start(*state, "b", FC_HOUR, replay(*state, "", 1));
    check_sharing(*state, take_prefixes(*state, &one, ROWS), take_prefixes(*state, &other, ROWS), false);

    /* Unshifted, two copies take turns with the three rows of each second. */
    struct fc_source doubled = start(*state, "a", FC_HOUR, replay(*state, "shift: 0, spread: 0", 2));
    const struct fc_prefix *first = take_prefixes(*state, &doubled, 3);
    check_sharing(*state, first, take_prefixes(*state, &doubled, 3), false);
}

static void every_reshaping_sends_each_row_once_a_copy_in_order(void **state)
{
    static const char *const choices[] = {"spread: 0", "spread: 1s", "spread: 7s, random_start: true",
                                          "shift: 20s", "random_start: true, shift: 0"};
    for (size_t i = 0; i < FC_COUNT(choices); i++) {
        for (int scale = 1; scale < 40; scale += 13) {
            struct fc_source source =
                                 start(*state, "a", ROWS / 3 * FC_SECOND, replay(*state, choices[i], scale)),
                             fork = fc_source_fork(&source);
            int sent[ROWS] = {0};
            for (fc_time last = 0; source.next != FC_NEVER;) {
                struct fc_arrival arrival = fc_source_take(&source), copy = fc_source_take(&fork);
                assert_memory_equal(&arrival, &copy, sizeof arrival);
                assert_in_range(arrival.at, last, source.duration - 1);
                last = arrival.at;
                sent[arrival.output - 1]++;
            }
            for (int row = 0; row < ROWS; row++)
                assert_int_equal(sent[row], scale);
        }
    }
}

static void a_turn_continues_its_conversation_under_a_named_prefix(void **state)
{
    const char *text = "{arrivals: {process: even, rate: 2/s}, input_tokens: 10, output_tokens: 5, "
                       "shared_prefix: {tokens: 100, name: system}, "
                       "conversation: {turns: 2, gap: 1500ms}}";
    struct fc_source source = start(*state, "a", FC_HOUR, text), other = start(*state, "b", FC_HOUR, text);
    /* Conversations open at 0, 1 and 2 s. */
    const fc_time times[] = {0, 1000, 1500, 2000, 2500};
    const int inputs[] = {110, 110, 125, 110, 125};
    struct fc_prefix prefixes[FC_COUNT(times)];
    for (size_t i = 0; i < FC_COUNT(times); i++) {
        struct fc_arrival arrival = fc_source_take(&source);
        prefixes[i] = source.prefix;
        assert_int_equal(arrival.at, times[i] * FC_MILLISECOND);
        assert_int_equal(arrival.input, inputs[i]);
        assert_true(source.prefix.continued && source.prefix.tokens == inputs[i]);
    }
    fc_source_take(&other);
    assert_int_equal(shared_tokens(prefixes[0], prefixes[2]), 110);
    assert_int_equal(shared_tokens(prefixes[1], prefixes[2]), 100);
    assert_int_equal(shared_tokens(prefixes[0], other.prefix), 100);
}

struct variant {
    struct fc_arena arena;
    struct fc_error error;
    struct fc_reader reader;
    const char *text;
    const struct fc_traffic *traffic;
};

static void *read_variant(void *context)
{
    struct variant *variant = context;
    variant->traffic = read_traffic(&variant->reader, "a", variant->text);
    return NULL;
}

static void variants_on_any_thread_share_one_copy_of_the_rows(void **state)
{
    struct fc_input_cache *cache = fc_input_cache_new();
    struct variant variants[4] = {0};
    pthread_t threads[FC_COUNT(variants)];
    for (size_t i = 0; i < FC_COUNT(variants); i++) {
        variants[i].reader =
            (struct fc_reader){.arena = &variants[i].arena, .error = &variants[i].error, .cache = cache};
        variants[i].text = replay(*state, i % 2 ? "loop: true, to: 50s" : "spread: 1s", (double)i + 1);
        assert_int_equal(pthread_create(&threads[i], NULL, read_variant, &variants[i]), 0);
    }
    for (size_t i = 0; i < FC_COUNT(variants); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < FC_COUNT(variants); i++) {
        assert_ptr_equal(variants[i].traffic->trace, variants[0].traffic->trace);
        assert_non_null(strstr(variants[i].reader.inputs.first->text, ((struct fixture *)*state)->path));
    }
    for (size_t i = 0; i < FC_COUNT(variants); i++)
        fc_arena_free(&variants[i].arena);
    fc_input_cache_free(cache);
}

TEST(a_block_of_lengths_equals_single_draws)
{
    /* From lengths that all round to 1, to those beyond the limit, and with some exactly between two. */
    static const double medians[] = {0.01, 1, 2.5, 882.5, 3e5, 1e7}, sigmas[] = {0, 0.5, 2, 9};
    for (size_t i = 0; i < FC_COUNT(medians) * FC_COUNT(sigmas); i++) {
        struct fc_distribution distribution = {.kind = FC_LOGNORMAL,
                                               .median = medians[i / FC_COUNT(sigmas)],
                                               .sigma = sigmas[i % FC_COUNT(sigmas)]};
        struct fc_random one = fc_random_stream((struct fc_seed){(int64_t)i, 0}, "lengths", ""), many = one;
        for (int block = 0; block < 1000; block++) {
            int32_t lengths[FC_LENGTH_BLOCK];
            fc_draw_length_block(&distribution, &many, lengths);
            for (int j = 0; j < FC_LENGTH_BLOCK; j++)
                assert_int_equal(lengths[j], fc_draw_length(&distribution, &one));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_share_what_hash_chains_share),
        cmocka_unit_test(parts_of_a_log_share_prompts_and_copies_do_not),
        cmocka_unit_test(every_reshaping_sends_each_row_once_a_copy_in_order),
        cmocka_unit_test(a_turn_continues_its_conversation_under_a_named_prefix),
        cmocka_unit_test(a_block_of_lengths_equals_single_draws),
        cmocka_unit_test(variants_on_any_thread_share_one_copy_of_the_rows),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
