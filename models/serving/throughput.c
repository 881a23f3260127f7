#include "models/serving/throughput.h"

#include <stdlib.h>

#include "models/base/memory.h"
#include "models/serving/batch.h"

/* Counted in rounds of `concurrency` requests, since requests of one length finish in waves. */
enum { WARMUP_ROUNDS = 2, LEAST_ROUNDS = 8, LEAST_REQUESTS = 8000 };

static void ignore(void *context, struct fc_sequence *sequence)
{
    (void)context;
    (void)sequence;
}

static void keep(void *finished, struct fc_sequence *sequence)
{
    fc_list_append(finished, &sequence->link);
}

double fc_saturated_throughput(const struct fc_engine *engine, int concurrency,
                               const struct fc_distribution *input, const struct fc_distribution *output)
{
    static const struct fc_batch_listener listener = {ignore, keep};
    int64_t measured = concurrency * FC_MAX(LEAST_ROUNDS, fc_ceil_div(LEAST_REQUESTS, concurrency));
    int64_t first = (int64_t)concurrency * (WARMUP_ROUNDS + 1), sent = 0;
    struct fc_sequence *sequences = fc_alloc((size_t)concurrency, sizeof *sequences);
    struct fc_random random = fc_random_stream((struct fc_seed){0}, "throughput", "");
    struct fc_list finished = {0};
    struct fc_batch batch;
    fc_time now = 0, since = 0;
    bool fits = true;
    fc_batch_init(&batch, engine, false);
    for (int i = 0; i < concurrency; i++)
        keep(&finished, &sequences[i]);

    while (fits && now < FC_LONGEST) {
        FC_EACH_LINK (link, &finished) {
            struct fc_sequence *sequence = FC_OWNER(link, struct fc_sequence, link);
            *sequence = (struct fc_sequence){.input = fc_draw_length(input, &random)};
            sequence->output = fc_draw_length(output, &random);
            since = ++sent == first ? now : since;
            fits = fits && fc_engine_accepts(engine, sequence->input, sequence->output);
            if (fits)
                fc_batch_add(&batch, sequence, now);
        }
        finished = (struct fc_list){0};
        if (!fits || sent >= first + measured)
            break;
        fc_batch_begin(&batch, now);
        now = batch.end;
        fc_batch_finish(&batch, &listener, &finished);
    }
    fc_batch_free(&batch);
    free(sequences);
    return fits && sent >= first + measured ? (double)measured / (double)(now - since) : 0;
}
