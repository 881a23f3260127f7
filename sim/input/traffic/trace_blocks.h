/* Turns a log's chains of block hashes into token streams. The blocks form a tree, in which a block is the
 * same as another only if all before it are too. Start from {.block_tokens = N}. */
#pragma once

#include "sim/input/traffic/numbering.h"
#include "sim/input/traffic/trace_log.h"

struct fc_block_tree {
    int block_tokens;
    struct fc_block *blocks;
    size_t count, capacity;
    struct fc_numbering branches; /* the blocks that do not directly follow their parents */
    uint32_t *branch_blocks;
    size_t branch_capacity;
};

/* `ids` lists them, with any brackets, quotes, commas and spaces. Returns how many there are. Until the tree
 * is finished, the prefix's stream is its last block. */
int64_t fc_add_blocks(struct fc_block_tree *tree, const char *ids, int32_t input,
                      struct fc_recorded_prefix *prefix);

/* Gives the sorted log its streams and families. `checksum` keeps their ids apart from other files'. */
void fc_finish_blocks(struct fc_block_tree *tree, struct fc_request_log *log, uint64_t checksum,
                      struct fc_arena *arena);
void fc_free_blocks(struct fc_block_tree *tree);
