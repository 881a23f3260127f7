#include "sim/input/traffic/trace_blocks.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX

/* Bounds the harm where short prompts under one long system prompt pass for turns of a conversation. */
enum { LARGEST_FAMILY = 32 };

/* A parent has a lower number than its children. */
struct fc_block {
    uint64_t chain; /* a hash of its id and all before it */
    uint32_t parent, depth, prompts, busiest_child, stream;
    uint32_t open_row; /* a request whose next turn would pass through here */
};

/* Most blocks are stored right after their parents, and need no look-up. */
static uint32_t find_block(struct fc_block_tree *tree, uint32_t parent, uint32_t depth, uint64_t chain)
{
    assert(tree->count < NONE);
    uint32_t next = parent + 1;
    if (next < tree->count && tree->blocks[next].chain == chain)
        return next;
    if (next < tree->count) {
        size_t known = tree->branches.count, branch = fc_number_of(&tree->branches, chain);
        if (branch < known)
            return tree->branch_blocks[branch];
        tree->branch_blocks =
            fc_reserve(tree->branch_blocks, &tree->branch_capacity, branch + 1, sizeof *tree->branch_blocks);
        tree->branch_blocks[branch] = (uint32_t)tree->count;
    }
    tree->blocks = fc_reserve(tree->blocks, &tree->capacity, tree->count + 1, sizeof *tree->blocks);
    tree->blocks[tree->count] = (struct fc_block){chain, parent, depth, 0, NONE, NONE, NONE};
    return (uint32_t)tree->count++;
}

int64_t fc_add_blocks(struct fc_block_tree *tree, const char *ids, int32_t input,
                      struct fc_recorded_prefix *prefix)
{
    static const char punctuation[] = "[]{}(),; \"'";
    uint64_t chain = 0;
    uint32_t block = NONE, count = 0;
    for (ids += strspn(ids, punctuation); *ids; ids += strspn(ids, punctuation), count++) {
        size_t length = strcspn(ids, punctuation);
        for (size_t done = 0; done < length; done += sizeof(uint64_t)) {
            uint64_t word = 0;
            memcpy(&word, ids + done, FC_MIN(length - done, sizeof word));
            chain = fc_hash(chain, word);
        }
        chain = fc_hash(chain, length);
        ids += length;
        block = find_block(tree, block, count, chain);
        tree->blocks[block].prompts++;
    }
    *prefix =
        (struct fc_recorded_prefix){block, (int32_t)FC_MIN((int64_t)count * tree->block_tokens, input), 0};
    return count;
}

/* A request continues an earlier one if it holds all that one's blocks but the last, which was partial. */
static void find_families(struct fc_block *blocks, struct fc_request_log *log)
{
    uint8_t *sizes = fc_alloc(log->count, 1);
    for (size_t row = 0; row < log->count; row++) {
        struct fc_recorded_prefix *prefix = &log->prefixes[row];
        uint32_t block = prefix->stream;
        while (block != NONE && blocks[block].open_row == NONE)
            block = blocks[block].parent;
        prefix->family = (uint32_t)row;
        if (block != NONE) {
            uint32_t family = log->prefixes[blocks[block].open_row].family;
            prefix->family = sizes[family] < LARGEST_FAMILY ? family : prefix->family;
            blocks[block].open_row = NONE;
        }
        sizes[prefix->family]++;
        if (prefix->stream != NONE && blocks[prefix->stream].depth >= 2)
            blocks[blocks[prefix->stream].parent].open_row = (uint32_t)row;
    }
    free(sizes);
}

/* A stream goes on into the child that most prompts pass through. Any other child has at most half of its
 * parent's prompts, which bounds the runs of a prefix by the logarithm of the rows. */
static size_t assign_streams(struct fc_block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t *busiest = blocks[i].parent == NONE ? NULL : &blocks[blocks[i].parent].busiest_child;
        if (busiest && (*busiest == NONE || blocks[i].prompts > blocks[*busiest].prompts))
            *busiest = (uint32_t)i;
    }
    uint32_t streams = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t parent = blocks[i].parent;
        blocks[i].stream =
            parent != NONE && blocks[parent].busiest_child == i ? blocks[parent].stream : streams++;
    }
    return streams;
}

void fc_finish_blocks(struct fc_block_tree *tree, struct fc_request_log *log, uint64_t checksum,
                      struct fc_arena *arena)
{
    struct fc_block *blocks = tree->blocks;
    struct fc_stream *streams = FC_NEW(arena, struct fc_stream, assign_streams(blocks, tree->count));
    for (size_t i = 0, made = 0; i < tree->count; i++)
        if (blocks[i].stream == made)
            streams[made++] = (struct fc_stream){
                .parent = blocks[i].parent == NONE ? NULL : &streams[blocks[blocks[i].parent].stream],
                .id = fc_hash(checksum, blocks[i].chain),
                .offset = (int32_t)FC_MIN((int64_t)blocks[i].depth * tree->block_tokens, FC_MAX_TOKENS)};
    find_families(blocks, log);
    for (size_t row = 0; row < log->count; row++)
        if (log->prefixes[row].tokens)
            log->prefixes[row].stream = blocks[log->prefixes[row].stream].stream;
    log->streams = streams;
}

void fc_free_blocks(struct fc_block_tree *tree)
{
    fc_numbering_free(&tree->branches);
    free(tree->branch_blocks);
    free(tree->blocks);
}
