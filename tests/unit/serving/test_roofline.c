/* The formula of roofline.h, worked by hand on a device with round numbers. */
#include "tests/unit/input/hardware_fixture.h"

/* 1 TB/s, 100 TFLOP/s, a 100 GB/s link; every efficiency 1 and every overhead 0. */
#define IDEAL                                                                                                \
    "catalog:\n"                                                                                             \
    "  accelerators: {ideal: {memory: 4TB, memory_bandwidth: 1TB/s, tflops: 100, measured_tflops: 100,\n"    \
    "                         fp8_tflops: 200, link: 100GB/s, constants: ideal}}\n"                          \
    "  constants: {ideal: {memory_efficiency: 1, kv_efficiency: 1, fp8_kv_efficiency: 1, "                   \
    "compute_efficiency: 1,\n"                                                                               \
    "    quantized_efficiency: 1, expert_efficiency: 1, attention_efficiency: 1, link_efficiency: 1,\n"      \
    "    expert_spread: 1, layer_overhead: 0, expert_layer_overhead: 0, sequence_overhead: 0, "              \
    "link_latency: 0, "                                                                                      \
    "prefill_floor: 10ms}}\n"

/* Llama-3.1-70B's layers, its vocabulary matrix, and 15 passes over 80 layers of 8,192 two-byte values. */
static const double layers = 80 * (2 * 8192.0 * 8192 + 2 * 8192 * 1024 + 3 * 8192.0 * 28672),
                    vocabulary = 8192.0 * 128256;
static const double activations = 15 * 80 * 8192 * 2 / 1e12;

static struct fc_engine ideal(struct fixture *f, const char *model, int node_gpus, const char *engine)
{
    return engine_of(
        f, fc_arena_printf(
               &f->arena,
               IDEAL "model: %s\ninstance: {accelerator: ideal, gpus: %d, network: 1GB/s}\nengine: {%s}",
               model, node_gpus, engine));
}

static double decode(struct fc_engine engine, int sequences)
{
    return (double)engine.cost.decode[sequences].fixed / 1e12;
}

static double prefill(struct fc_engine engine, int tokens, double pairs)
{
    return (double)engine.cost.prefill(
               engine.cost.model, &(struct fc_step_shape){.tokens = tokens, .sequences = 1, .pairs = pairs}) /
           1e12;
}

static void decoding_waits_for_memory(void **state)
{
    struct fc_engine engine = ideal(*state, "llama-3.1-70b", 1, "");
    assert_within(decode(engine, 1), 2 * (layers + vocabulary) / 1e12 + activations, 1e-4);
    assert_int_equal(engine.cost.decode[7].per_context_token, 327680);
    engine = ideal(*state, "llama-3.1-70b", 1, "precision: fp8, kv_precision: fp8");
    assert_within(decode(engine, 1), (layers + 2 * vocabulary) / 1e12 + activations, 1e-4);
    assert_int_equal(engine.cost.decode[7].per_context_token, 163840);
}

static void prefill_waits_for_arithmetic(void **state)
{
    double rest = 8000 * activations + 2 * vocabulary / 1e12, attention = 32e6 * 4 * 80 * 64 * 128 / 1e14;
    assert_within(prefill(ideal(*state, "llama-3.1-70b", 1, ""), 8000, 32e6),
                  8000 * 2 * layers / 1e14 + attention + rest, 1e-3);
    assert_within(prefill(ideal(*state, "llama-3.1-70b", 1, "precision: fp8"), 8000, 0),
                  8000 * 2 * layers / 2e14 + rest, 1e-3);
    assert_within(prefill(ideal(*state, "llama-3.1-70b", 1, "precision: int4"), 8000, 0),
                  8000 * 2 * layers / 1e14 + rest, 1e-3);
}

static void only_uncaptured_prefills_have_a_floor(void **state)
{
    struct fc_engine engine = ideal(*state, "llama-3.1-8b", 1, "");
    assert_within(prefill(engine, 513, 0), 32 * 0.010, 1e-6);
    assert_true(prefill(engine, 512, 0) < 0.1);
}

static void tensor_parallelism_pays_for_all_reduces(void **state)
{
    double shared = 8000 * (layers / 1e14 + activations) + vocabulary / 1e12, bytes = 160 * 8000 * 8192.0 * 2;
    assert_within(prefill(ideal(*state, "llama-3.1-70b", 2, "tensor_parallel: 2"), 8000, 0),
                  shared + bytes / 100e9, 1e-3);
    assert_within(prefill(ideal(*state, "llama-3.1-70b", 1, "tensor_parallel: 2"), 8000, 0),
                  shared + bytes / 0.7e9 + 160 * 25e-6, 1e-3);
    assert_contains(((struct fixture *)*state)->hardware.fit, "spans nodes");
    assert_refused(*state, "{model: qwen3-8b, instance: runpod/l40s, engine: {pipeline_parallel: 2}}",
                   "network of runpod/l40s is not known");
}

static void a_pipeline_adds_throughput_but_not_speed(void **state)
{
    struct fc_engine whole = ideal(*state, "llama-3.1-70b", 1, ""),
                     staged = ideal(*state, "llama-3.1-70b", 1, "pipeline_parallel: 2");
    double hop = 2 * 8192 * 2 / 0.7e9;
    assert_within(decode(staged, 1), decode(whole, 1) + 25e-6 + hop, 1e-9);
    assert_within(decode(staged, 200), decode(whole, 100) + 25e-6 + 100 * hop, 1e-9);
    assert_int_equal(staged.cost.decode[200].per_context_token, 327680 / 2);
    assert_int_equal(staged.gpus, 2);

    /* Other requests' decodes do not speed a prompt up. */
    struct fc_step_shape beside = {.tokens = 8007, .sequences = 8, .decoding = 7, .longest_chunk = 8000};
    assert_true((double)staged.cost.prefill(staged.cost.model, &beside) / 1e12 >= prefill(whole, 8000, 0));
}

static void a_batch_reads_the_experts_that_it_touches(void **state)
{
    struct fc_engine engine = ideal(*state, "mixtral-8x7b", 1, "");
    double experts = 32 * 8 * 3 * 4096.0 * 14336 * 2 / 1e12;
    assert_within(decode(engine, 2) - decode(engine, 1), experts * (7.0 / 16 - 1.0 / 4), 0.005);
}

static void windows_and_latents_change_the_cost_of_context(void **state)
{
    struct fc_decode_cost cost = ideal(*state, "gpt-oss-120b", 1, "").cost.decode[1];
    assert_true(cost.per_context_token == 36864 && cost.per_window_token == 36864);
    /* 128 heads on a latent of 512 + 64 and back take longer than reading its 70,272 bytes. */
    assert_within((double)ideal(*state, "deepseek-v3", 1, "").cost.decode[1].per_context_token,
                  61 * 2 * 128 * (576 + 512) / 100.0, 1e-5);
    assert_int_equal(ideal(*state, "deepseek-v3", 8, "tensor_parallel: 8").cost.decode[1].per_context_token,
                     70272);
}

static void eager_mode_holds_small_steps_at_its_floor(void **state)
{
    double graphs = decode(ideal(*state, "llama-3.1-8b", 1, ""), 1000);
    struct fc_engine eager = ideal(*state, "llama-3.1-8b", 1, "enforce_eager: true");
    assert_within(decode(eager, 1), 32 * 0.8e-3, 1e-9);
    assert_within(decode(eager, 1000), 1.04 * graphs, 1e-9);
}

static void sparse_attention_reads_its_selection_and_indexes_the_rest(void **state)
{
    struct fc_engine engine = ideal(*state, "deepseek-v3.2", 8, "tensor_parallel: 8");
    assert_int_equal(engine.kv.window_tokens, 2048);
    assert_int_equal(engine.cost.decode[1].per_window_token, 70272);
    assert_int_equal(engine.cost.decode[1].per_context_token, 61 * 132);
    assert_int_equal(engine.kv.window_units, 0);
}

static void speculation_shares_a_step_among_the_tokens_that_it_keeps(void **state)
{
    /* Reading the weights hides the arithmetic for three more tokens; 1 + 1/2 + 1/4 + 1/8 are kept. */
    double plain = decode(ideal(*state, "llama-3.1-70b", 1, ""), 1),
           pass = 2 * vocabulary / 1e12 + 2 * layers / 80 / 1e12;
    struct fc_engine engine =
        ideal(*state, "llama-3.1-70b", 1, "speculation: {draft: ngram, acceptance: 50%}");
    assert_within(decode(engine, 1), plain / 1.875, 2e-3);
    assert_int_equal(engine.accepted_drafts, 875);
    engine = ideal(*state, "llama-3.1-70b", 1, "speculation: {draft: eagle, acceptance: 50%}");
    assert_within(decode(engine, 1), (plain + 3 * pass) / 1.875, 2e-3);
    /* A full batch waits for arithmetic, so drafts that are all lost cost four times the work. */
    plain = decode(ideal(*state, "llama-3.1-70b", 1, ""), 1000);
    assert_within(
        decode(ideal(*state, "llama-3.1-70b", 1, "speculation: {draft: ngram, acceptance: 0}"), 1000),
        4 * plain, 0.01);
}

static void ranks_read_their_own_context_and_exchange_tokens(void **state)
{
#define RANKS "tensor_parallel: 8, expert_parallel: 8, data_parallel_attention: true"
    struct fc_engine engine = ideal(*state, "mixtral-8x7b", 8, RANKS);
    /* Nine requests put two on one of the ranks. */
    assert_int_equal(engine.cost.decode[8].per_context_token, 131072 / 8);
    assert_int_equal(engine.cost.decode[9].per_context_token, llround(131072 * 2 / 9.0));
    /* With a GPU to a node, a rank's 4,000 tokens go to and from 7 (1 - (7/8)^2) others over the network. */
    double bytes = 32 * 4000 * 2 * 7 * (15 / 64.0) * 4096 * 2;
    assert_within(prefill(ideal(*state, "mixtral-8x7b", 1, RANKS), 32000, 0) - prefill(engine, 32000, 0),
                  bytes / 0.7e9 - bytes / 100e9 + 2 * 32 * 3 * 25e-6, 1e-6);
}

static void a_rack_links_nodes_as_a_node_links_gpus(void **state)
{
#define GB200(gpus)                                                                                          \
    "{model: deepseek-r1, engine: {tensor_parallel: 16}, instance: {accelerator: gb200, gpus: " gpus "}}"
    struct fc_engine in_nodes = engine_of(*state, GB200("4"));
    assert_int_equal(in_nodes.cost.decode[64].fixed, engine_of(*state, GB200("16")).cost.decode[64].fixed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HARDWARE_TEST(decoding_waits_for_memory),
        HARDWARE_TEST(prefill_waits_for_arithmetic),
        HARDWARE_TEST(only_uncaptured_prefills_have_a_floor),
        HARDWARE_TEST(tensor_parallelism_pays_for_all_reduces),
        HARDWARE_TEST(a_pipeline_adds_throughput_but_not_speed),
        HARDWARE_TEST(a_batch_reads_the_experts_that_it_touches),
        HARDWARE_TEST(windows_and_latents_change_the_cost_of_context),
        HARDWARE_TEST(sparse_attention_reads_its_selection_and_indexes_the_rest),
        HARDWARE_TEST(speculation_shares_a_step_among_the_tokens_that_it_keeps),
        HARDWARE_TEST(ranks_read_their_own_context_and_exchange_tokens),
        HARDWARE_TEST(a_rack_links_nodes_as_a_node_links_gpus),
        HARDWARE_TEST(eager_mode_holds_small_steps_at_its_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
