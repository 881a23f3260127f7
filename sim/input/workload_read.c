#include "sim/input/sections.h"
#include "sim/input/traffic_read.h"

static const char *const processes[] = {"poisson", "even", "gamma", "closed", NULL};

const struct fc_param fc_arrival_params[] = {
    {FC_FIELD(struct fc_traffic, process, CHOICE), .fallback = "poisson", .choices = processes,
     .help = "`even` has equal gaps; in `closed`, each client sends again when its request ends"},
    {FC_FIELD(struct fc_traffic, rate, RATE), .help = "The mean rate; not for `closed`"},
    {FC_FIELD(struct fc_traffic, cv, REAL), .min = 0.001, .max = 100,
     .help = "For `gamma`: the gaps' standard deviation over their mean. Above 1 is burstier than Poisson"},
    {FC_FIELD(struct fc_traffic, clients, INT), .min = 1, .max = 1e7,
     .help = "For `closed`: how many clients"},
    {FC_FIELD(struct fc_traffic, requests, INT64), .min = 1, .help = "Stop after sending this many"},
    {.name = "daily",
     .help = "Factors on `rate` or `clients`, each for an equal share of the day from midnight"},
    {.name = "weekly", .help = "The same, for the week from Monday"},
    {.name = "timezone", .help = "The zone of those days, such as Europe/Berlin; UTC by default"},
    {0},
};

const struct fc_param fc_sla_params[] = {
    {FC_FIELD(struct fc_sla, ttft, DURATION), .positive = true,
     .help = "Limit on time from arrival to first token"},
    {FC_FIELD(struct fc_sla, tpot, DURATION), .positive = true,
     .help = "Limit on a request's mean time per output token after the first"},
    {FC_FIELD(struct fc_sla, e2e, DURATION), .positive = true,
     .help = "Limit on time from arrival to last token"},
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
    {.name = "model", .help = "A catalog name, the path of a Hugging Face config.json, or a mapping"},
    {.name = "trace", .help = "A file of recorded requests, in place of `arrivals` and the lengths"},
    {.name = "arrivals", .help = "When requests come"},
    {.name = "input_tokens",
     .kind = FC_PARAM_LENGTH,
     .offset = offsetof(struct fc_workload, traffic.input),
     .help = "Prompt length"},
    {.name = "output_tokens",
     .kind = FC_PARAM_LENGTH,
     .offset = offsetof(struct fc_workload, traffic.output),
     .help = "Output length"},
    {FC_INNER_FIELD(struct fc_workload, traffic, scale, REAL), .positive = true, .max = 100000,
     .help = "Multiplies the load, whatever its source, without stretching the day"},
    {.name = "shared_prefix",
     .fields = fc_shared_prefix_params,
     .help = "Tokens that open every prompt, such as a system prompt: a number, or a mapping"},
    {.name = "conversation",
     .fields = fc_conversation_params,
     .help = "Makes requests turns of conversations, each prompt holding the turns before it"},
    {FC_FIELD(struct fc_workload, sla, MAP), .fallback = "{}", .fields = fc_sla_params,
     .help = "What users are promised"},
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

static bool read_shape(struct fc_reader *reader, const struct fc_node *node, struct fc_shape *shape)
{
    if (!node)
        return true;
    if (!fc_expect(reader, node, FC_LIST))
        return false;
    if (!node->count)
        return FC_REJECT(reader, node, "%s needs at least one factor, such as [0.5, 1.5]", node->key);
    const struct fc_param param = {.name = node->key, .kind = FC_PARAM_REAL, .max = 1e6};
    double *factors = FC_NEW(reader->arena, double, node->count);
    *shape = (struct fc_shape){factors, node->count};
    FC_EACH_CHILD (child, node)
        if (!fc_bind_value(reader, child, &param, factors++))
            return false;
    return true;
}

bool fc_check_presence(struct fc_reader *reader, const struct fc_node *map, const char *key, bool needed,
                       const char *subject)
{
    const struct fc_node *node = fc_node_get(map, key);
    if (node && !needed)
        return FC_FAIL(reader->error, node->key_at, "%s takes no '%s'; remove it", subject, key);
    return node || !needed || FC_REJECT(reader, map, "%s needs '%s'", subject, key);
}

static double highest_factor(struct fc_shape shape)
{
    double highest = shape.count ? 0 : 1;
    for (size_t i = 0; i < shape.count; i++)
        highest = FC_MAX(highest, shape.factors[i]);
    return highest;
}

static bool read_arrivals(struct fc_reader *reader, struct fc_node *node, struct fc_traffic *traffic)
{
    if (!fc_bind(reader, node, fc_arrival_params, traffic))
        return false;
    const char *subject = fc_arena_printf(reader->arena, "the %s process", processes[traffic->process]);
    if (!fc_check_presence(reader, node, "rate", traffic->process != FC_CLOSED, subject) ||
        !fc_check_presence(reader, node, "clients", traffic->process == FC_CLOSED, subject) ||
        !fc_check_presence(reader, node, "cv", traffic->process == FC_GAMMA, subject) ||
        !read_shape(reader, fc_node_get(node, "daily"), &traffic->pattern.daily) ||
        !read_shape(reader, fc_node_get(node, "weekly"), &traffic->pattern.weekly))
        return false;
    if (!traffic->pattern.daily.count && !traffic->pattern.weekly.count &&
        !fc_check_presence(reader, node, "timezone", false, "traffic with no daily or weekly shape"))
        return false;
    double peak = (traffic->rate + traffic->clients) * highest_factor(traffic->pattern.daily) *
                  highest_factor(traffic->pattern.weekly);
    return peak <= 1e7 ||
           FC_REJECT(reader, node, "the peak rate or number of clients is %g; at most 1e7 is supported",
                     peak);
}

bool fc_read_workload(struct fc_scenario_reader *in, struct fc_node *node, struct fc_workload *workload,
                      fc_time *date)
{
    struct fc_reader *reader = in->reader;
    *workload = (struct fc_workload){.name = node->key, .sla = {FC_NEVER, FC_NEVER, FC_NEVER}};
    *date = FC_NEVER;
    if (!fc_check_name(reader, node->key, node->key_at, "") ||
        !fc_bind(reader, node, fc_workload_params, workload))
        return false;
    if (workload->client_retries.backoff > workload->client_retries.max_backoff)
        return FC_REJECT(reader, fc_node_get(node, "client_retries"), "backoff must not exceed max_backoff");
    struct fc_node *model = fc_node_get(node, "model"), *trace = fc_node_get(node, "trace");
    if (model && !(workload->model = fc_read_model(reader, in->catalog, model)))
        return false;

    const char *subject = trace ? "a workload with a trace" : "a workload with no trace";
    if (!fc_check_presence(reader, node, "arrivals", !trace, subject) ||
        !fc_check_presence(reader, node, "input_tokens", !trace, subject) ||
        !fc_check_presence(reader, node, "output_tokens", !trace, subject))
        return false;
    if (!trace)
        return read_arrivals(reader, fc_node_get(node, "arrivals"), &workload->traffic) &&
               fc_read_prompts(reader, node, &workload->traffic);
    return fc_expect(reader, trace, FC_SCALAR) &&
           fc_read_trace(reader, fc_node_path(reader, trace), trace->at, &workload->traffic, date);
}

bool fc_finish_workload(struct fc_scenario_reader *in, const struct fc_node *node,
                        struct fc_workload *workload)
{
    struct fc_traffic *traffic = &workload->traffic;
    const struct fc_node *zone = fc_node_get(fc_node_get(node, "arrivals"), "timezone");
    if (zone && !fc_expect(in->reader, zone, FC_SCALAR))
        return false;
    if (!fc_open_clock(in, zone ? zone->text : NULL, &traffic->clock) && zone)
        return FC_REJECT(in->reader, zone, "unknown time zone '%.80s'; expected a name such as Europe/Berlin",
                         zone->text);

    double expected = fc_traffic_expected(traffic, in->scenario->duration);
    if (traffic->process == FC_TRACE && expected < (double)traffic->trace_rows)
        FC_WARN(in->reader,
                "workload %s: %.0f of the trace's %zu requests come after `duration` and are not replayed",
                workload->name, (double)traffic->trace_rows - expected, traffic->trace_rows);
    if (expected == 0)
        FC_WARN(in->reader, "workload %s sends no request within `duration`", workload->name);
    return true;
}
