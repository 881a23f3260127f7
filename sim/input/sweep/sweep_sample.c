/* Samples without replacement from each strategy's cross product. */
#include "sim/input/sweep/sweep.h"

#include <stdlib.h>

#include "models/base/random.h"
#include "models/base/set.h"
#include "sim/input/text/bind.h"

enum { LATIN_HYPERCUBE, RANDOM, SWAPS_TRIED = 200 };

struct sample {
    int count, method;
    int64_t seed;
};

static const char *const methods[] = {"latin-hypercube", "random", NULL};

const struct fc_param fc_sweep_sample_params[] = {
    {FC_FIELD(struct sample, count, INT), .required = true, .min = 1, .max = FC_MOST_VARIANTS,
     .help = "Variants of each strategy; one that has no more runs them all"},
    {FC_FIELD(struct sample, method, CHOICE), .fallback = "latin-hypercube", .choices = methods,
     .help = "A Latin hypercube spreads the sample evenly along every axis"},
    {FC_FIELD(struct sample, seed, INT64), .fallback = "1", .help = "Chooses the sample, and nothing else"},
    {0},
};

struct draw {
    const struct fc_sweep_space *space;
    int dimensions, count;
    int64_t strides[FC_MOST_AXES];
    int64_t *points;     /* positions in the cross product */
    struct fc_set taken; /* the points settled so far */
    struct fc_random random;
};

static int compare_points(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static bool is_taken(struct draw *draw, int64_t point)
{
    return fc_set_has(&draw->taken, &point);
}

/* A dimension's stream is its own, so strategies that share it meet the same values. */
static void draw_dimension(struct draw *draw, const struct sample *sample, int dimension, const char *path)
{
    struct fc_random random = fc_random_stream((struct fc_seed){sample->seed}, "sample", path);
    int *strata = fc_alloc((size_t)draw->count, sizeof *strata),
        rows = draw->space->dimensions[dimension].count;
    for (int i = 0; i < draw->count; i++) {
        int other = fc_random_index(&random, i + 1);
        strata[i] = strata[other];
        strata[other] = i;
    }
    for (int i = 0; i < draw->count; i++) {
        double share = fc_random_uniform(&random);
        share = sample->method == RANDOM ? share : (strata[i] + share) / draw->count;
        draw->points[i] += FC_MIN((int)(share * rows), rows - 1) * draw->strides[dimension];
    }
    free(strata);
}

/* Trades one coordinate of point `i` with another point's, which leaves each axis as evenly covered. */
static void try_swap(struct draw *draw, int i)
{
    int dimension = fc_random_index(&draw->random, draw->dimensions),
        j = fc_random_index(&draw->random, draw->count);
    int64_t rows = draw->space->dimensions[dimension].count, stride = draw->strides[dimension];
    int64_t *points = draw->points;
    int64_t shift = rows ? (points[j] / stride % rows - points[i] / stride % rows) * stride : 0;
    if (is_taken(draw, points[i] + shift) || (j < i && is_taken(draw, points[j] - shift)))
        return;
    if (j < i)
        fc_set_remove(&draw->taken, &points[j]);
    points[i] += shift;
    points[j] -= shift;
    if (j < i)
        fc_set_add(&draw->taken, &points[j]);
}

static void replace_repeats(struct draw *draw, int method)
{
    for (int i = 0; i < draw->count; i++) {
        for (int tries = 0;
             method == LATIN_HYPERCUBE && tries < SWAPS_TRIED && is_taken(draw, draw->points[i]); tries++)
            try_swap(draw, i);
        while (is_taken(draw, draw->points[i]))
            draw->points[i] = (int64_t)(fc_random_uniform(&draw->random) * (double)draw->space->count);
        fc_set_add(&draw->taken, &draw->points[i]);
    }
    fc_set_free(&draw->taken);
}

static void sample_space(struct fc_arena *arena, const struct fc_sweep *sweep, const struct sample *sample,
                         struct fc_sweep_space *space)
{
    struct draw draw = {space,
                        sweep->dimension_count,
                        sample->count,
                        .points = FC_NEW(arena, int64_t, (size_t)sample->count),
                        .taken = {compare_points},
                        .random = fc_random_stream((struct fc_seed){sample->seed}, "sample repeats", "")};
    int64_t stride = 1;
    for (int d = sweep->dimension_count - 1; d >= 0; d--) {
        const struct fc_sweep_axis *axis = sweep->axes;
        while (axis->dimension != d)
            axis++;
        draw.strides[d] = stride;
        if (!space->dimensions[d].count)
            continue;
        draw_dimension(&draw, sample, d, axis->path);
        stride *= space->dimensions[d].count;
    }
    replace_repeats(&draw, sample->method);
    qsort(draw.points, (size_t)draw.count, sizeof *draw.points, compare_points);
    space->sample = draw.points;
    space->count = draw.count;
}

bool fc_sample_sweep(struct fc_reader *reader, struct fc_node *node, struct fc_sweep *sweep)
{
    struct sample sample = {0};
    if (!fc_bind(reader, node, fc_sweep_sample_params, &sample))
        return false;
    int64_t total = 0;
    for (int i = 0; i < sweep->strategy_count; i++)
        total += FC_MIN(sweep->spaces[i].count, sample.count);
    if (total > FC_MOST_VARIANTS)
        return FC_REJECT(reader, node,
                         "the samples of all strategies come to %.0f variants, and at most %d are supported; "
                         "lower 'count'",
                         (double)total, FC_MOST_VARIANTS);
    for (int i = 0; i < sweep->strategy_count; i++)
        if (sweep->spaces[i].count > sample.count)
            sample_space(reader->arena, sweep, &sample, &sweep->spaces[i]);
    return true;
}
