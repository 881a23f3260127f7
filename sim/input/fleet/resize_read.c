#include "sim/input/fleet/serving_read.h"

#include <string.h>

static const struct fc_param window_params[] = {
    {.name = "days", .help = "As in a schedule"},
    {.name = "from", .help = "When the move starts"},
    {.name = "to", .help = "When the move back starts"},
    {.name = "pool", .required = true, .help = "The size while it is open; the largest open window wins"},
    {0},
};

static const struct fc_param step_params[] = {
    {FC_FIELD(struct fc_size_step, pool, TEXT), .required = true, .help = "The size"},
    {FC_FIELD(struct fc_size_step, above, TARGET), .required = true,
     .help = "The load on each replica that calls for it: requests in flight, such as 40, or a rate, such as "
             "5/s"},
    {FC_FIELD(struct fc_size_step, below, TARGET), .required = true,
     .help = "The load under which it is given up"},
    {0},
};

const struct fc_param fc_resize_params[] = {
    {FC_FIELD(struct fc_resize, windows, LIST), .fields = window_params, .item_size = 1,
     .help = "A list of times at which a larger size is wanted"},
    {.name = "timezone", .help = "The zone of the windows; UTC by default"},
    {FC_FIELD(struct fc_resize, load, LIST), .fields = step_params, .item_size = sizeof(struct fc_size_step),
     .help = "A list of loads at which a larger size is wanted"},
    {FC_FIELD(struct fc_resize, interval, DURATION), .min = 1,
     .help = "The load is a mean over this long, and is judged this often. By default 5m"},
    {FC_FIELD(struct fc_resize, surge, INT), .fallback = "1", .min = 1,
     .help = "The most replacements that start at a time"},
    {0},
};

static bool find_size(struct fc_reader *reader, const struct fc_node *name,
                      const struct fc_deployment *deployment, int *size)
{
    struct fc_hint hint = {.wrong = name->text};
    for (*size = 1; *size < deployment->pool_count; ++*size) {
        if (strcmp(deployment->pools[*size].name, name->text) == 0)
            return true;
        fc_hint_consider(&hint, deployment->pools[*size].name);
    }
    return FC_REJECT(reader, name, "'%.80s' is not a pool after the first, which is the usual size; %s",
                     name->text, fc_hint_text(&hint));
}

/* As a schedule whose replicas are sizes. */
static bool read_windows(struct fc_scenario_reader *in, const struct fc_node *node,
                         struct fc_deployment *deployment)
{
    struct fc_node *schedule = fc_node_new(in->arena, FC_MAP, node->at);
    struct fc_node *windows = fc_node_append(schedule, fc_node_copy(in->arena, fc_node_get(node, "windows")));
    schedule->key = node->key;
    if (fc_node_get(node, "timezone"))
        fc_node_append(schedule, fc_node_copy(in->arena, fc_node_get(node, "timezone")));

    FC_EACH_CHILD (window, windows) {
        int size;
        if (!find_size(in->reader, fc_node_take(window, "pool"), deployment, &size))
            return false;
        fc_node_default(in->arena, window, "replicas", "%d", size);
    }
    return fc_read_schedule(in, schedule, deployment, deployment->pool_count, &deployment->resize.schedule);
}

static bool read_steps(struct fc_reader *reader, const struct fc_node *list,
                       const struct fc_deployment *deployment)
{
    struct fc_size_step *step = deployment->resize.load.items;
    FC_EACH_CHILD (node, list) {
        if (!find_size(reader, fc_node_get(node, "pool"), deployment, &step->size))
            return false;
        if (step->above.written_as == FC_PARAM_SHARE || step->below.written_as != step->above.written_as)
            return FC_REJECT(
                reader, node,
                "above and below must both be requests in flight, such as 40, or both rates, such as 5/s");
        if (step->below.value > step->above.value)
            return FC_REJECT(reader, fc_node_get(node, "below"), "below must not exceed above");
        step++;
    }
    return true;
}

static bool names_pool(const struct fc_node *list, const char *name)
{
    for (const struct fc_node *item = list ? list->first : NULL; item; item = item->next)
        if (strcmp(fc_node_text(item, "pool"), name) == 0)
            return true;
    return false;
}

static bool uses_every_size(struct fc_reader *reader, const struct fc_node *node,
                            const struct fc_deployment *deployment)
{
    for (const struct fc_pool *pool = deployment->pools + 1;
         pool < deployment->pools + deployment->pool_count; pool++)
        if (!names_pool(fc_node_get(node, "windows"), pool->name) &&
            !names_pool(fc_node_get(node, "load"), pool->name))
            return FC_REJECT(reader, node,
                             "with resize the pools are sizes and not fallbacks, and no window or load calls "
                             "for %s; name it in one, or remove it",
                             pool->name);
    return true;
}

bool fc_read_resize(struct fc_scenario_reader *in, const struct fc_node *node,
                    struct fc_deployment *deployment)
{
    if (!node)
        return true;
    const struct fc_node *windows = fc_node_get(node, "windows"), *load = fc_node_get(node, "load"),
                         *zone = fc_node_get(node, "timezone");
    if (deployment->pool_count < 2)
        return FC_REJECT(in->reader, node,
                         "resize needs a pool for each size, smallest first; %s has one pool",
                         deployment->name);
    if (deployment->failback || deployment->scaling.sets_purchase)
        return FC_REJECT(in->reader, node, "resize chooses the pool, and so does %s; keep one of them",
                         deployment->failback ? "failback" : "this scaling policy");
    if (!windows && !deployment->resize.load.count)
        return FC_REJECT(in->reader, node, "resize needs 'windows' or 'load'");
    if (zone && !windows)
        return FC_REJECT(in->reader, zone, "timezone does nothing without 'windows'; remove it");
    if (!deployment->resize.interval)
        deployment->resize.interval = 5 * FC_MINUTE;
    else if (!deployment->resize.load.count)
        fc_warn_at(in->reader, fc_node_get(node, "interval")->key_at,
                   "`interval` does nothing without `load`");
    return (!windows || read_windows(in, node, deployment)) &&
           (!load || read_steps(in->reader, load, deployment)) &&
           uses_every_size(in->reader, node, deployment);
}
