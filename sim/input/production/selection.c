#include "sim/input/production/selection.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "sim/input/text/units.h"

const char *const fc_identity_labels[FC_IDENTITY_LABELS] = {
    "namespace", "cluster",  "model_name",         "kubernetes_namespace", "job",
    "service",   "endpoint", "prometheus_replica", "engine_type"};

#define FIRST_TOKENS "time_to_first_token_seconds_count"

/* Kubernetes makes its random suffixes of these, and cuts a name to leave room for five. */
#define SUFFIX_LETTERS "bcdfghjklmnpqrstvwxz2456789"
enum { SUFFIX = 5, LONGEST_POD_NAME = 63, MOST_LISTED = 12, SEARCH_STEP = 3600 };

/* The length without a last "-PART" of `least` to `most` of these letters. */
static size_t without_part(const char *name, size_t length, const char *letters, size_t least, size_t most)
{
    size_t part = 0;
    while (part < length && strchr(letters, name[length - 1 - part]))
        part++;
    return part >= least && part <= most && part < length && name[length - 1 - part] == '-'
               ? length - part - 1
               : length;
}

static size_t without_ordinal(const char *name, size_t length)
{
    return without_part(name, length, "0123456789", 1, 4);
}

/* Of NAME in a Deployment's NAME-HASH-SUFFIX, or a StatefulSet's NAME-ORDINAL. */
static size_t owner_length(const char *pod)
{
    size_t length = strlen(pod), rest = without_part(pod, length, SUFFIX_LETTERS, SUFFIX, SUFFIX);
    if (rest < length)
        return without_part(pod, rest, SUFFIX_LETTERS, 6, 10);
    if (length == LONGEST_POD_NAME)
        return without_part(pod, length - SUFFIX, SUFFIX_LETTERS, 1, 10);
    return without_ordinal(pod, length);
}

static bool is_listed(const struct fc_selection_request *request, const char *name, size_t length)
{
    for (size_t i = 0; i < request->deployment_count; i++)
        if (strlen(request->deployments[i]) == length && strncmp(request->deployments[i], name, length) == 0)
            return true;
    return false;
}

const char *fc_subject_of(const struct fc_metric_series *series, const char *kind)
{
    char exported[64];
    snprintf(exported, sizeof exported, "exported_%s", kind);
    bool is_renamed =
        strncmp(fc_label_of(series, "__name__"), "kube_", 5) == 0 && fc_label_of(series, exported)[0];
    return fc_label_of(series, is_renamed ? exported : kind);
}

const char *fc_pod_of(const struct fc_metric_series *series)
{
    static const char *const labels[] = {"pod", "kubernetes_pod_name", "pod_name"};
    for (size_t i = 0; i < FC_COUNT(labels); i++)
        if (fc_subject_of(series, labels[i])[0])
            return fc_subject_of(series, labels[i]);
    return "";
}

/* Some collectors turn the colon into an underscore. */
static const char *engine_of(const struct fc_metric_series *series, const char **metric)
{
    static const char *const engines[] = {"vllm", "sglang"};
    const char *name = fc_label_of(series, "__name__");
    for (size_t i = 0; i < FC_COUNT(engines); i++) {
        size_t length = strlen(engines[i]);
        if (strncmp(name, engines[i], length) == 0 && (name[length] == ':' || name[length] == '_')) {
            *metric = name + length + 1;
            return engines[i];
        }
    }
    return NULL;
}

static bool is_requested(const struct fc_selection_request *request, const struct fc_metric_series *series)
{
    for (size_t i = 0; i < request->filter_count; i++) {
        const char *filter = request->filters[i], *value = strchr(filter, '=') + 1, *own = "";
        for (const struct fc_label *label = series->labels; label < series->labels + series->label_count;
             label++)
            if (strlen(label->name) == (size_t)(value - 1 - filter) &&
                strncmp(label->name, filter, strlen(label->name)) == 0)
                own = label->value;
        if (strcmp(own, value) != 0)
            return false;
    }
    const char *pod = fc_pod_of(series);
    return !pod[0] || !request->deployment_count || is_listed(request, pod, owner_length(pod));
}

static bool has_identity(const char *const identity[FC_IDENTITY_LABELS],
                         const struct fc_metric_series *series)
{
    for (int i = 0; i < FC_IDENTITY_LABELS; i++)
        if (strcmp(identity[i], fc_label_of(series, fc_identity_labels[i])) != 0)
            return false;
    return true;
}

const char *fc_selected_metric(const struct fc_selection *selection, const struct fc_metric_series *series)
{
    const char *metric = NULL;
    return engine_of(series, &metric) == selection->engine && has_identity(selection->identity, series) &&
                   is_requested(&selection->request, series)
               ? metric
               : NULL;
}

static const char *matchers_of(struct fc_arena *arena, const struct fc_selection_request *request)
{
    const char *text = "";
    for (size_t i = 0; i < request->filter_count; i++) {
        const char *filter = request->filters[i], *value = strchr(filter, '=') + 1;
        text = fc_arena_printf(arena, "%s,%.*s%s", text, (int)(value - filter), filter,
                               fc_promql_string(arena, value));
    }
    return text;
}

const char *fc_engine_selector(struct fc_arena *arena, const struct fc_selection *selection,
                               const char *metrics)
{
    const char *text = matchers_of(arena, &selection->request);
    for (int i = 0; i < FC_IDENTITY_LABELS; i++)
        if (selection->identity[i][0])
            text = fc_arena_printf(arena, "%s,%s=%s", text, fc_identity_labels[i],
                                   fc_promql_string(arena, selection->identity[i]));
    return fc_arena_printf(arena, "{__name__=~\"%s[:_](%s)\"%s}", selection->engine, metrics, text);
}

bool fc_is_in_cluster(const struct fc_selection *selection, const struct fc_metric_series *series)
{
    const char *own = selection->identity[FC_CLUSTER_LABEL], *cluster = fc_label_of(series, "cluster");
    return !own[0] || !cluster[0] || strcmp(own, cluster) == 0;
}

enum fc_pod_role fc_role_of_pod(const struct fc_selection *selection, const struct fc_metric_series *series)
{
    const char *pod = fc_pod_of(series), *deployment = fc_label_of(series, "deployment");
    size_t length = owner_length(pod);
    if (!fc_is_in_cluster(selection, series) ||
        (selection->namespace_name[0] &&
         strcmp(selection->namespace_name, fc_subject_of(series, "namespace")) != 0))
        return FC_OTHER_POD;
    if (is_listed(&selection->request, pod, length) ||
        is_listed(&selection->request, deployment, strlen(deployment)))
        return FC_REPLICA_POD;
    bool is_numbered = without_ordinal(pod, strlen(pod)) < strlen(pod);
    return is_numbered && is_listed(&selection->request, pod, without_ordinal(pod, length)) ? FC_WORKER_POD
                                                                                            : FC_OTHER_POD;
}

const char *fc_pod_matchers(struct fc_arena *arena, const struct fc_selection *selection)
{
    const char *names = "";
    for (size_t i = 0; i < selection->request.deployment_count; i++) {
        char *name = fc_arena_printf(arena, "%s", selection->request.deployments[i]);
        for (char *c = name; *c; c++)
            if (!isalnum((unsigned char)*c))
                *c = '.';
        names = fc_arena_printf(arena, "%s%s%s.*", names, i ? "|" : "", name);
    }
    return fc_arena_printf(arena, ",pod=~\"%s|.*kube-state-metrics.*\",exported_pod=~\"%s|\"", names, names);
}

struct search {
    struct fc_arena *arena;
    const struct fc_selection_request *request;
    struct found {
        const char *engine, *owner, *identity[FC_IDENTITY_LABELS];
    } items[MOST_LISTED];
    int count;
    double first, last;
};

static bool note_deployment(void *context, const struct fc_metric_series *series)
{
    struct search *search = context;
    const struct fc_selection_request *request = search->request;
    const char *metric = "", *engine = engine_of(series, &metric), *pod = fc_pod_of(series);
    double first = series->samples[0].at, last = series->samples[series->count - 1].at;
    if (strcmp(metric, FIRST_TOKENS) != 0 || !is_requested(request, series) || last < (double)request->from ||
        (request->to && first > (double)request->to))
        return true;
    search->first = fmin(search->first, first);
    search->last = fmax(search->last, last);
    size_t length = request->deployment_count ? 0 : owner_length(pod);
    for (const struct found *each = search->items; each < search->items + search->count; each++)
        if (each->engine == engine && has_identity(each->identity, series) && strlen(each->owner) == length &&
            strncmp(each->owner, pod, length) == 0)
            return true;
    if (search->count == MOST_LISTED)
        return true;
    struct found *found = &search->items[search->count++];
    *found = (struct found){engine, fc_arena_printf(search->arena, "%.*s", (int)length, pod)};
    for (int i = 0; i < FC_IDENTITY_LABELS; i++)
        found->identity[i] = fc_arena_printf(search->arena, "%s", fc_label_of(series, fc_identity_labels[i]));
    return true;
}

/* Each is told by the options that would choose it. */
static const char *list_found(const struct search *search)
{
    const char *text = "";
    for (const struct found *each = search->items; each < search->items + search->count; each++) {
        text = fc_arena_printf(search->arena, "%s\n  %s:%s%s", text, each->engine,
                               each->owner[0] ? " --deployment " : "", each->owner);
        for (int i = 0; i < FC_IDENTITY_LABELS; i++) {
            bool differs = false;
            for (int other = 0; other < search->count; other++)
                differs |= strcmp(search->items[other].identity[i], each->identity[i]) != 0;
            if (differs)
                text = fc_arena_printf(search->arena, "%s --where %s=%s", text, fc_identity_labels[i],
                                       each->identity[i]);
        }
    }
    return text;
}

static bool check_filters(struct fc_reader *reader, const struct fc_selection_request *request)
{
    for (size_t i = 0; i < request->filter_count; i++) {
        const char *end = request->filters[i];
        while (isalnum((unsigned char)*end) || *end == '_')
            end++;
        if (*end != '=' || end == request->filters[i])
            return FC_FAIL(reader->error, (struct fc_location){.flag = "--where"},
                           "expected LABEL=VALUE, such as namespace=llm, got '%.80s'", request->filters[i]);
    }
    return true;
}

bool fc_select_deployment(struct fc_reader *reader, const struct fc_prometheus *source,
                          const struct fc_selection_request *request, struct fc_selection *selection)
{
    struct fc_arena *arena = reader->arena;
    struct search search = {arena, request, .first = INFINITY};
    if (!check_filters(reader, request))
        return false;
    struct fc_metric_query query = {
        fc_arena_printf(arena, "{__name__=~\"(vllm|sglang)[:_]" FIRST_TOKENS "\"%s}",
                        matchers_of(arena, request)),
        request->to - fc_ceil_div(request->to - request->from, SEARCH_STEP) * SEARCH_STEP, request->to,
        SEARCH_STEP};
    if (!fc_read_series(reader, source, &query, 1, (struct fc_series_sink){note_deployment, &search}))
        return false;
    struct fc_location at = FC_IN_FILE(fc_prometheus_name(arena, source));
    if (!search.count)
        return FC_FAIL(reader->error, at, "found no vllm:" FIRST_TOKENS " or sglang:" FIRST_TOKENS "%s%s. %s",
                       request->to ? fc_arena_printf(arena, " from %s to %s",
                                                     fc_format_date(request->from * FC_SECOND).text,
                                                     fc_format_date(request->to * FC_SECOND).text)
                                   : "",
                       request->filter_count + request->deployment_count ? " that the options select" : "",
                       source->url ? "Check the dates against its retention, and that it scrapes the engines"
                                   : "They must hold the series as they are stored, with no rate or sum");
    if (search.count > 1)
        return FC_FAIL(reader->error, at,
                       "found several deployments, or one that is scraped twice; choose one:%s\nPods belong "
                       "together if Kubernetes named them for one Deployment or StatefulSet",
                       list_found(&search));
    *selection = (struct fc_selection){*request, search.items->engine};
    memcpy(selection->identity, search.items->identity, sizeof selection->identity);
    selection->namespace_name =
        selection->identity[selection->identity[FC_NAMESPACE_LABEL][0] ? FC_NAMESPACE_LABEL
                                                                       : FC_OLD_NAMESPACE_LABEL];
    if (search.items->owner[0]) {
        const char **names = FC_NEW(arena, const char *, 1);
        names[0] = search.items->owner;
        selection->request.deployments = names;
        selection->request.deployment_count = 1;
    }
    /* A server's samples come at the end of the step of the search that holds them. */
    selection->request.from = FC_MAX(request->from, (int64_t)search.first - (source->url ? SEARCH_STEP : 0));
    selection->request.to =
        request->to ? FC_MIN(request->to, (int64_t)ceil(search.last)) : (int64_t)ceil(search.last);
    return true;
}
