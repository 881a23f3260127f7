#include "sim/input/sections.h"
#include "sim/input/traffic/traffic_read.h"

const struct fc_param fc_sla_params[] = {
    {FC_FIELD(struct fc_sla, ttft, DURATION), .positive = true,
     .help = "Limit on time from arrival to first token"},
    {FC_FIELD(struct fc_sla, tpot, DURATION), .positive = true,
     .help = "Limit on a request's mean time per output token after the first"},
    {FC_FIELD(struct fc_sla, e2e, DURATION), .positive = true,
     .help = "Limit on time from arrival to last token"},
    {FC_FIELD(struct fc_sla, session_wait, DURATION), .positive = true,
     .help = "Limit on the sum of those times over a session. The turn that passes it breaches, as do all "
             "after it"},
    {FC_FIELD(struct fc_sla, target, SHARE), .fallback = "99%",
     .help = "The share of requests that must complete within all limits"},
    {FC_FIELD(struct fc_sla, penalty, REAL), .fallback = "0", .help = "Money for each breach"},
    {FC_FIELD(struct fc_sla, credits, MAP), .fields = fc_service_credit_params,
     .help = "Service credits on each month's attainment"},
    {0},
};

static const struct fc_param client_retry_params[] = {
    {FC_FIELD(struct fc_client_retries, attempts, INT), .required = true, .max = 100,
     .help = "How many times a client tries again"},
    {FC_FIELD(struct fc_client_retries, backoff, DURATION), .fallback = "1s", .positive = true,
     .help = "The first wait; it doubles each time"},
    {FC_FIELD(struct fc_client_retries, max_backoff, DURATION), .fallback = "1m", .positive = true,
     .help = "The longest wait"},
    {FC_FIELD(struct fc_client_retries, jitter, SHARE), .fallback = "0",
     .help = "Each wait is shortened at random by up to this share"},
    {0},
};

const struct fc_param fc_workload_params[] = {
    {FC_FIELD(struct fc_workload, kind, CHOICE), .choices = fc_workload_kinds,
     .help = "`interactive` by default; the other two have keys of their own"},
    {.name = "model",
     .topic = FC_TOPIC_MODEL,
     .help = "A catalog name, the path of a Hugging Face config.json, or a mapping"},
    {.name = "trace",
     .fields = fc_trace_params,
     .help = "A file of recorded requests, in place of `arrivals` and the lengths: a path, or a mapping"},
    {.name = "arrivals", .help = "When requests come"},
    {.name = "input_tokens",
     .kind = FC_PARAM_LENGTH,
     .offset = offsetof(struct fc_workload, traffic.input),
     .help = "Prompt length"},
    {.name = "output_tokens",
     .kind = FC_PARAM_LENGTH,
     .offset = offsetof(struct fc_workload, traffic.output),
     .help = "Output length"},
    {.name = "lengths",
     .fields = fc_lengths_params,
     .help = "A file of requests from which to draw both lengths together: a path, or a mapping"},
    {.name = "sessions",
     .fields = fc_lengths_params,
     .help = "A file of recorded sessions, which `arrivals` starts, in place of the lengths: a path, or a "
             "mapping"},
    {FC_INNER_FIELD(struct fc_workload, traffic, scale, REAL), .positive = true, .max = 100000,
     .help = "Multiplies the load, whatever its source, without stretching the day"},
    {.name = "shared_prefix",
     .fields = fc_shared_prefix_params,
     .help = "Tokens that open every prompt, such as a system prompt: a number, or a mapping"},
    {.name = "conversation",
     .fields = fc_conversation_params,
     .help = "Makes requests turns of conversations, each prompt holding the turns before it"},
    {FC_FIELD(struct fc_workload, adapters, MAP), .fields = fc_adapters_params,
     .help = "Makes each request one for a LoRA fine-tune of the model"},
    {FC_FIELD(struct fc_workload, sla, MAP), .topic = FC_TOPIC_SLA, .fields = fc_sla_params,
     .help = "What users are promised. If no workload has one, there is no verdict, and nothing is chosen"},
    {FC_FIELD(struct fc_workload, timeout, DURATION), .fallback = "10m", .positive = true,
     .max = 366 * 86400.0, .help = "The client leaves if no first token has come by then"},
    {FC_FIELD(struct fc_workload, retries, INT), .fallback = "2", .max = 100,
     .help = "How often the platform restarts a request whose replica was lost"},
    {FC_FIELD(struct fc_workload, priority, INT), .fallback = "0", .min = -1e9,
     .help = "Lower is served first, at the deployment's queue and at a replica's"},
    {FC_FIELD(struct fc_workload, client_retries, MAP), .fields = client_retry_params,
     .help = "What a client does after a full queue, a time-out or a loss"},
    {0},
};

bool fc_read_workload(struct fc_scenario_reader *in, struct fc_node *node, struct fc_workload *workload)
{
    struct fc_reader *reader = in->reader;
    *workload =
        (struct fc_workload){.name = node->key, .sla = {FC_NEVER, FC_NEVER, FC_NEVER, FC_USUAL_TARGET}};
    const struct fc_node *sla = fc_node_get(node, "sla");
    workload->sla.is_stated = sla && sla->count;
    if (sla && sla->kind == FC_MAP && !sla->count)
        fc_node_take(node, "sla");
    if (!fc_check_name(reader, node->key, node->key_at, "") ||
        !fc_bind(reader, node, fc_workload_params, workload))
        return false;
    if (workload->client_retries.backoff > workload->client_retries.max_backoff)
        return FC_REJECT(reader, fc_node_get(node, "client_retries"), "backoff must not exceed max_backoff");
    struct fc_node *model = fc_node_get(node, "model");
    if (model && !(workload->model = fc_read_model(reader, in->catalog, model)))
        return false;

    struct fc_recording recording;
    if (!fc_read_traffic(reader, node, &workload->traffic, &recording))
        return false;
    return !workload->sla.session_wait || workload->traffic.awaits_answers ||
           FC_REJECT(
               reader, fc_node_get(sla, "session_wait"),
               "session_wait needs turns that follow their answers: `conversation.pause`, `sessions`, or a "
               "trace with sessions and pauses");
}

static bool replay_same_rows(const struct fc_traffic *a, const struct fc_traffic *b)
{
    return a->trace && b->trace && (uintptr_t)a->trace < (uintptr_t)(b->trace + b->trace_rows) &&
           (uintptr_t)b->trace < (uintptr_t)(a->trace + a->trace_rows);
}

static bool number_adapters(struct fc_scenario_reader *in, const struct fc_node *node,
                            struct fc_workload *workload)
{
    int before = 0;
    if (!workload->adapters.count)
        return true;
    for (const struct fc_workload *earlier = in->scenario->workloads; earlier < workload; earlier++)
        before += earlier->adapters.count;
    fc_prepare_adapters(in->arena, &workload->adapters, before + 1);
    return before + workload->adapters.count <= FC_MOST_ADAPTERS ||
           FC_REJECT(in->reader, fc_node_get(node, "adapters"), "a scenario may have at most %d adapters",
                     FC_MOST_ADAPTERS);
}

bool fc_finish_workload(struct fc_scenario_reader *in, const struct fc_node *node,
                        struct fc_workload *workload)
{
    /* A second replay of some rows is a copy, with prompts of its own. */
    for (const struct fc_workload *earlier = in->scenario->workloads; earlier < workload; earlier++)
        if (replay_same_rows(&earlier->traffic, &workload->traffic))
            workload->traffic.replay.copy = fc_hash_text(0, workload->name);
    if (in->scenario->replications > 1 && !in->scenario->uncertainty.is_sampled)
        fc_say_what_varies(in->reader, workload->name, &workload->traffic);
    return number_adapters(in, node, workload) &&
           fc_finish_traffic(in->reader, node, in->scenario->start, in->scenario->duration,
                             in->scenario->uncertainty.is_sampled, &workload->traffic);
}
