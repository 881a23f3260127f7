/* Each turn's prompt is the shared prefix, every earlier message and answer, and a new message. Turns follow
 * one another by the clock, whatever the fleet does, so that all strategies face the same requests. */
#include "models/workload/strands.h"

void fc_conversation_open(struct fc_source *source, fc_time at)
{
    const struct fc_shared_prefix *shared = &source->traffic->shared_prefix;
    const struct fc_conversations *conversations = &source->traffic->conversations;
    struct fc_strand strand = {.at = at, .serial = source->opened++, .conversation = {shared->tokens, 1, 0}};
    if (conversations->streams)
        strand.conversation.turns_left = fc_draw_length(&conversations->turns, &source->turns);
    if (shared->variants > 1)
        strand.conversation.variant = shared->in_turn ? (int32_t)(strand.serial % shared->variants)
                                                      : fc_random_index(&source->turns, shared->variants);
    fc_strands_add(source, strand);
}

struct fc_arrival fc_conversation_take(struct fc_source *source, struct fc_arrival lengths)
{
    const struct fc_traffic *traffic = source->traffic;
    struct fc_strand *strand = source->strands;
    int32_t variant = strand->conversation.variant;
    /* At FC_MAX_TOKENS a request is too long for any replica, and is rejected. */
    struct fc_arrival arrival = {
        strand->at, FC_MIN(strand->conversation.history + lengths.input, FC_MAX_TOKENS), lengths.output};
    if (traffic->conversations.streams)
        source->prefix =
            (struct fc_prefix){&traffic->conversations.streams[variant],
                               fc_hash(source->identity, (uint64_t)strand->serial), arrival.input, true};
    else
        source->prefix = (struct fc_prefix){&traffic->shared_prefix.streams[variant], 0,
                                            traffic->shared_prefix.tokens, false};

    strand->conversation.history = arrival.input + arrival.output;
    if (--strand->conversation.turns_left)
        strand->at += fc_draw_time(&traffic->conversations.gap, &source->turns);
    if (!strand->conversation.turns_left || strand->at >= source->duration)
        strand->at = FC_NEVER;
    fc_strands_settle(source);
    return arrival;
}
