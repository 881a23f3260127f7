#include "models/workload/strands.h"

#include <string.h>

static bool precedes(const struct fc_strand *a, const struct fc_strand *b)
{
    return a->at != b->at ? a->at < b->at : a->serial < b->serial;
}

static void move_to_new_memory(struct fc_source *source, size_t capacity)
{
    struct fc_strand *strands = FC_NEW(source->arena, struct fc_strand, capacity);
    if (source->strand_count)
        memcpy(strands, source->strands, source->strand_count * sizeof *strands);
    source->strands = strands;
    source->strand_capacity = capacity;
}

struct fc_source fc_source_fork(const struct fc_source *source)
{
    struct fc_source fork = *source;
    if (fork.strand_capacity)
        move_to_new_memory(&fork, fork.strand_capacity);
    return fork;
}

void fc_strands_add(struct fc_source *source, struct fc_strand strand)
{
    if (source->strand_count == source->strand_capacity)
        move_to_new_memory(source, 2 * source->strand_capacity + 16);
    size_t hole = source->strand_count++;
    for (; hole && precedes(&strand, &source->strands[(hole - 1) / 2]); hole = (hole - 1) / 2)
        source->strands[hole] = source->strands[(hole - 1) / 2];
    source->strands[hole] = strand;
}

void fc_strands_settle(struct fc_source *source)
{
    struct fc_strand *heap = source->strands;
    struct fc_strand strand = heap[0].at == FC_NEVER ? heap[--source->strand_count] : heap[0];
    size_t hole = 0;
    for (size_t child = 1; child < source->strand_count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < source->strand_count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &strand))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = strand;
}
