/* The measure of the exact engine's speed: the least that a simulation of single requests can do. It plays
 * yardstick.yaml with continuous batching, chunked prefill, least-outstanding routing and three latency
 * histograms. It has no KV blocks, time-outs, SLA, scaling, billing or output.
 *
 * A stretch is one step that holds prompts, or a leap over decode steps, whose times are summed in closed
 * form. With `step` it leaps over none, and must print the same checksum. */
#include <gsl/gsl_randist.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SEQS = 256, MAX_BATCHED_TOKENS = 8192, QUEUE = 4096, MEAN_INPUT = 1000 };
enum { BASE = 6000000, PER_TOKEN = 25000, PER_CONTEXT_TOKEN = 50 }; /* nanoseconds of a step */
enum { TTFT, E2E, TPOT, LATENCIES };
enum { OCTAVES = 64, BUCKETS = 64 };
#define SIGMA 0.5
#define NEVER INT64_MAX

struct waiting {
    int64_t arrival;
    int32_t input, output, computed;
};

struct decoder {
    int64_t last_step, arrival, first_token;
    int32_t input, output;
};

struct replica {
    int64_t start, end, steps; /* of the stretch */
    int64_t steps_done, context;
    int decoding, head, tail, outstanding;
    int prefilled; /* the prompts that the stretch completes */
    bool only_decodes;
    struct decoder heap[MAX_SEQS]; /* by last step */
    struct waiting queue[QUEUE];   /* a ring, from `head` to `tail` */
};

struct tally {
    uint64_t checksum, histograms[LATENCIES][OCTAVES * BUCKETS];
};

/* The replica with the least key is winners[1]. */
struct tournament {
    int64_t *keys;
    int *winners, size;
};

static struct tournament new_tournament(int replicas, int64_t key)
{
    int size = 1;
    while (size < replicas)
        size *= 2;
    struct tournament self = {calloc((size_t)size, sizeof(int64_t)), calloc(2 * (size_t)size, sizeof(int)),
                              size};
    for (int i = 0; i < size; i++) {
        self.keys[i] = i < replicas ? key : NEVER;
        self.winners[size + i] = i;
    }
    for (size_t i = (size_t)size - 1; i; i--)
        self.winners[i] = self.winners[2 * i];
    return self;
}

static void free_tournament(struct tournament *self)
{
    free(self->keys);
    free(self->winners);
}

static inline void set_key(struct tournament *self, int replica, int64_t key)
{
    self->keys[replica] = key;
    for (int at = (self->size + replica) / 2; at; at /= 2) {
        int left = self->winners[2 * at], right = self->winners[2 * at + 1];
        self->winners[at] = self->keys[right] < self->keys[left] ? right : left;
    }
}

static inline void record(uint64_t *histogram, int64_t ns)
{
    int octave = 63 - __builtin_clzll((uint64_t)ns | BUCKETS);
    histogram[octave * BUCKETS + ((ns >> (octave - 6)) & (BUCKETS - 1))]++;
}

static inline int64_t decode_time(const struct replica *replica, int64_t steps)
{
    int64_t rows = replica->decoding;
    return steps * (BASE + PER_TOKEN * rows + PER_CONTEXT_TOKEN * replica->context) +
           PER_CONTEXT_TOKEN * rows * (steps * (steps - 1) / 2);
}

static void begin_stretch(struct replica *replica, int64_t now, bool leaps)
{
    int budget = MAX_BATCHED_TOKENS - replica->decoding, seats = MAX_SEQS - replica->decoding, tokens = 0;
    replica->start = now;
    replica->prefilled = 0;
    for (int i = replica->head; i != replica->tail && budget && seats; i = (i + 1) % QUEUE, seats--) {
        struct waiting *prompt = &replica->queue[i];
        int chunk = prompt->input - prompt->computed < budget ? prompt->input - prompt->computed : budget;
        prompt->computed += chunk;
        budget -= chunk;
        tokens += chunk;
        replica->prefilled += prompt->computed == prompt->input;
    }
    replica->only_decodes = !tokens;
    replica->steps =
        tokens || !leaps || !replica->decoding ? 1 : replica->heap[0].last_step - replica->steps_done;
    replica->end = tokens || replica->decoding
                       ? now + decode_time(replica, replica->steps) + (int64_t)PER_TOKEN * tokens
                       : NEVER;
}

static inline void push_decoder(struct replica *replica, struct decoder decoder)
{
    int at = replica->decoding++;
    for (; at && replica->heap[(at - 1) / 2].last_step > decoder.last_step; at = (at - 1) / 2)
        replica->heap[at] = replica->heap[(at - 1) / 2];
    replica->heap[at] = decoder;
}

static inline struct decoder pop_decoder(struct replica *replica)
{
    struct decoder *heap = replica->heap, first = heap[0], last = heap[--replica->decoding];
    int at = 0;
    for (int child; (child = 2 * at + 1) < replica->decoding; at = child) {
        child += child + 1 < replica->decoding && heap[child + 1].last_step < heap[child].last_step;
        if (heap[child].last_step >= last.last_step)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return first;
}

static void end_stretch(struct replica *replica, struct tally *tally)
{
    replica->steps_done += replica->steps;
    replica->context += replica->steps * replica->decoding;
    for (; replica->prefilled; replica->prefilled--, replica->head = (replica->head + 1) % QUEUE) {
        const struct waiting *prompt = &replica->queue[replica->head];
        push_decoder(replica, (struct decoder){replica->steps_done + prompt->output - 1, prompt->arrival,
                                               replica->end, prompt->input, prompt->output});
        replica->context += prompt->input + 1;
    }
    while (replica->decoding && replica->heap[0].last_step == replica->steps_done) {
        struct decoder done = pop_decoder(replica);
        replica->context -= done.input + done.output;
        replica->outstanding--;
        record(tally->histograms[TTFT], done.first_token - done.arrival);
        record(tally->histograms[E2E], replica->end - done.arrival);
        if (done.output > 1)
            record(tally->histograms[TPOT], (replica->end - done.first_token) / (done.output - 1));
        tally->checksum += (uint64_t)(done.first_token * 31 + replica->end);
    }
}

/* An arrival ends a leap with the step that is under way. */
static void cut_stretch(struct replica *replica, int64_t now)
{
    int64_t gone = now - replica->start, steps = gone / decode_time(replica, 1) + 1;
    if (steps > replica->steps)
        steps = replica->steps;
    while (steps > 1 && decode_time(replica, steps - 1) > gone)
        steps--;
    replica->steps = steps;
    replica->end = replica->start + decode_time(replica, steps);
}

static inline int32_t draw_length(gsl_rng *random, double mu)
{
    return 1 + (int32_t)exp(mu + gsl_ran_gaussian_ziggurat(random, SIGMA));
}

/* False if a queue overflows. */
static bool play(struct tally *tally, bool leaps, long requests, int replicas, double rate,
                 double mean_output)
{
    double gap = 1e9 / (rate * replicas), input_mu = log(MEAN_INPUT) - SIGMA * SIGMA / 2,
           output_mu = log(mean_output) - SIGMA * SIGMA / 2;
    struct replica *fleet = calloc((size_t)replicas, sizeof *fleet);
    struct tournament ends = new_tournament(replicas, NEVER), loads = new_tournament(replicas, 0);
    for (int i = 0; i < replicas; i++)
        fleet[i].end = NEVER;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    long sent = 0;
    for (int64_t arrival = 0;;) {
        int index = ends.winners[1];
        struct replica *replica = &fleet[index];
        if (replica->end != NEVER && replica->end <= arrival) {
            int before = replica->outstanding;
            end_stretch(replica, tally);
            begin_stretch(replica, replica->end, leaps);
            if (replica->outstanding != before)
                set_key(&loads, index, replica->outstanding);
        } else {
            index = loads.winners[1];
            replica = &fleet[index];
            if (sent == requests || replica->outstanding >= QUEUE - 1)
                break;
            int32_t input = draw_length(random, input_mu), output = draw_length(random, output_mu);
            replica->queue[replica->tail] = (struct waiting){arrival, input, output, 0};
            replica->tail = (replica->tail + 1) % QUEUE;
            set_key(&loads, index, ++replica->outstanding);
            if (replica->end == NEVER)
                begin_stretch(replica, arrival, leaps);
            else if (replica->only_decodes)
                cut_stretch(replica, arrival);
            arrival = ++sent < requests ? arrival + (int64_t)gsl_ran_exponential(random, gap) : NEVER;
        }
        set_key(&ends, index, replica->end);
    }
    gsl_rng_free(random);
    free_tournament(&ends);
    free_tournament(&loads);
    free(fleet);
    return sent == requests;
}

/* The start of its bucket, in milliseconds. */
static double median(const uint64_t *histogram, uint64_t count)
{
    int bucket = 0;
    for (uint64_t below = 0; bucket + 1 < OCTAVES * BUCKETS && 2 * (below += histogram[bucket]) < count;)
        bucket++;
    return ldexp(BUCKETS + bucket % BUCKETS, bucket / BUCKETS - 6) / 1e6;
}

int main(int count, char **words)
{
    if (count != 6 || (strcmp(words[1], "leap") != 0 && strcmp(words[1], "step") != 0)) {
        fputs("usage: bare_loop leap|step REQUESTS REPLICAS RATE_PER_REPLICA MEAN_OUTPUT\n", stderr);
        return 2;
    }
    struct tally tally = {0};
    long requests = strtol(words[2], NULL, 10);
    if (!play(&tally, strcmp(words[1], "leap") == 0, requests, (int)strtol(words[3], NULL, 10),
              strtod(words[4], NULL), strtod(words[5], NULL))) {
        fputs("the fleet is overloaded\n", stderr);
        return 1;
    }
    printf("checksum %016" PRIx64 "; median ms: ttft %.3g, tpot %.3g, e2e %.0f\n", tally.checksum,
           median(tally.histograms[TTFT], (uint64_t)requests),
           median(tally.histograms[TPOT], (uint64_t)requests),
           median(tally.histograms[E2E], (uint64_t)requests));
    return 0;
}
