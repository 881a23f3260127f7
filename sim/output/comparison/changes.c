#include "sim/output/comparison/changes.h"

#include <string.h>

#include "sim/input/key_place.h"
#include "sim/input/sweep/sweep.h"
#include "sim/output/results/price_sources.h"

/* By fc_topic, from the first that is one. */
const char *const fc_change_kinds[] = {"prices",   "model",    "precision", "traffic", "sla",
                                       "hardware", "strategy", "run",       NULL};

struct walk {
    struct fc_arena *arena;
    struct fc_change *first, **end;
    const struct fc_node *checksums[2]; /* by file name */
    struct fc_node *listed_files;       /* by name: the later files that a listed change names */
    bool prices_only;
};

struct place {
    const char *path, *where; /* the path starts afresh within what `where` names */
    struct fc_key_place key;
};

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* False when it is no change, or not one to list. */
static bool note(struct walk *walk, struct place place, const char *before, const char *after)
{
    if (same_text(before, after) || (walk->prices_only && place.key.topic != FC_TOPIC_PRICES))
        return false;
    struct fc_change *change = walk->first;
    while (change && !(same_text(change->setting, place.path) && same_text(change->before, before) &&
                       same_text(change->after, after)))
        change = change->next;
    if (!change) {
        change = *walk->end = FC_NEW(walk->arena, struct fc_change, 1);
        *change =
            (struct fc_change){fc_change_kinds[place.key.topic - FC_TOPIC_PRICES], place.path, before, after};
        walk->end = &change->next;
    }
    if (place.where)
        fc_notes_add(&change->where, walk->arena, "%s", place.where);
    return true;
}

static const char *file_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* 60s is 1m, and a file that was only moved is the same file. */
static void compare_values(struct walk *walk, struct place place, const struct fc_node *a,
                           const struct fc_node *b)
{
    const char *texts[] = {a ? fc_value_label(walk->arena, a) : NULL,
                           b ? fc_value_label(walk->arena, b) : NULL};
    double numbers[2];
    if (a && b && fc_parse_quantities(texts, 2, numbers) && numbers[0] == numbers[1])
        return;
    const char *later_name = a && b ? file_name(texts[1]) : NULL;
    for (int i = 0; a && b && i < 2; i++) {
        const char *checksum = fc_node_text(walk->checksums[i], file_name(texts[i]));
        if (checksum)
            texts[i] = fc_arena_printf(walk->arena, "%s (%s)", file_name(texts[i]), checksum);
    }
    if (note(walk, place, texts[0], texts[1]) && later_name)
        fc_node_put(walk->listed_files, later_name, fc_node_scalar(walk->arena, "", FC_NOWHERE));
}

static struct place below(const struct walk *walk, struct place place, const char *key)
{
    place.path = fc_arena_printf(walk->arena, "%s%s%s", place.path, place.path[0] ? "." : "", key);
    place.key = place.key.holds_paths ? fc_follow_keys(fc_scenario_place, key)
                                      : fc_enter_key(&place.key, key, strlen(key));
    return place;
}

static void compare_nodes(struct walk *walk, struct place place, const struct fc_node *a,
                          const struct fc_node *b);

static void compare_child(struct walk *walk, struct place place, const char *key, const struct fc_node *a,
                          const struct fc_node *b)
{
    bool is_workload = strcmp(place.path, "workloads") == 0;
    if (place.where || !(is_workload || strcmp(place.path, "strategies") == 0))
        compare_nodes(walk, below(walk, place, key), a, b);
    else if (a && b)
        compare_nodes(walk, (struct place){"", key, below(walk, place, key).key}, a, b);
    else
        note(walk, (struct place){is_workload ? "workload" : "strategy", NULL, place.key}, a ? key : NULL,
             b ? key : NULL);
}

static const struct fc_node *find_named(const struct fc_node *list, const char *name)
{
    FC_EACH_CHILD (item, list)
        if (same_text(fc_node_text(item, "name"), name))
            return item;
    return NULL;
}

static struct place within(const struct walk *walk, struct place place, const char *name)
{
    return (struct place){"", fc_arena_printf(walk->arena, "%s/%s", place.where, name),
                          below(walk, place, name).key};
}

static const char *names_of(const struct walk *walk, const struct fc_node *list)
{
    const char *names = "";
    FC_EACH_CHILD (item, list)
        names = fc_arena_printf(walk->arena, "%s%s%s", names, item == list->first ? "" : ", ",
                                fc_node_text(item, "name") ? fc_node_text(item, "name") : "unnamed");
    return names;
}

/* Deployments and pools. Their order matters, and one that is alone may be named after its model. */
static void compare_members(struct walk *walk, struct place place, const struct fc_node *a,
                            const struct fc_node *b)
{
    if (a->count == 1 && b->count == 1) {
        struct fc_node *only[] = {fc_node_copy(walk->arena, a->first), fc_node_copy(walk->arena, b->first)};
        fc_node_take(only[0], "name");
        fc_node_take(only[1], "name");
        compare_nodes(walk, (struct place){"", place.where, below(walk, place, "").key}, only[0], only[1]);
        return;
    }
    note(walk, place, names_of(walk, a), names_of(walk, b));
    const struct fc_node *beside = b->first;
    FC_EACH_CHILD (item, a) {
        const char *name = fc_node_text(item, "name");
        const struct fc_node *other = name ? find_named(b, name) : NULL;
        other = other || a->count != b->count ? other : beside;
        if (other)
            compare_nodes(walk, within(walk, place, name ? name : "unnamed"), item, other);
        beside = beside ? beside->next : NULL;
    }
}

static void compare_lists(struct walk *walk, struct place place, const struct fc_node *a,
                          const struct fc_node *b)
{
    if (place.where && (same_text(a->key, "deployments") || same_text(a->key, "pools"))) {
        compare_members(walk, place, a, b);
    } else if (a->count == b->count && a->count && a->first->kind == FC_MAP) {
        int position = 0;
        for (const struct fc_node *x = a->first, *y = b->first; x; x = x->next, y = y->next)
            compare_nodes(walk, below(walk, place, fc_arena_printf(walk->arena, "%d", ++position)), x, y);
    } else {
        compare_values(walk, place, a, b);
    }
}

static void compare_nodes(struct walk *walk, struct place place, const struct fc_node *a,
                          const struct fc_node *b)
{
    if (a && b && a->kind == FC_LIST && b->kind == FC_LIST) {
        compare_lists(walk, place, a, b);
        return;
    }
    if ((a && a->kind != FC_MAP) || (b && b->kind != FC_MAP)) {
        compare_values(walk, place, a, b);
        return;
    }
    for (const struct fc_node *child = a ? a->first : NULL; child; child = child->next)
        compare_child(walk, place, child->key, child, fc_node_get(b, child->key));
    for (const struct fc_node *child = b ? b->first : NULL; child; child = child->next)
        if (!fc_node_get(a, child->key))
            compare_child(walk, place, child->key, NULL, child);
}

/* The first file read is the scenario itself, which is compared key by key. */
static const struct fc_node *map_checksums(struct fc_arena *arena, const char *lines)
{
    struct fc_node *map = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    char *rest = fc_arena_printf(arena, "%s", lines);
    strtok_r(rest, "\n", &rest);
    for (char *line; (line = strtok_r(rest, "\n", &rest));) {
        char *size = strchr(line, ' '), *path = size ? strchr(size + 1, ' ') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        const char *earlier = fc_node_text(map, file_name(path));
        fc_node_put(map, file_name(path),
                    fc_node_scalar(arena, earlier ? fc_arena_printf(arena, "%s, %s", earlier, line) : line,
                                   FC_NOWHERE));
    }
    return map;
}

/* Such as a manifest, whose path the resolved scenario does not keep. */
static void compare_other_files(struct walk *walk)
{
    FC_EACH_CHILD (file, walk->checksums[1]) {
        const char *before = fc_node_text(walk->checksums[0], file->key);
        if (before && !fc_node_get(walk->listed_files, file->key))
            note(walk, (struct place){"file", file->key, {.topic = FC_TOPIC_RUN}}, before, file->text);
    }
}

static const struct fc_node *map_price_dates(struct fc_arena *arena, const char *lines)
{
    struct fc_node *map = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    for (const struct fc_price_source *each = fc_read_price_sources(arena, lines); each; each = each->next)
        if (each->date)
            fc_node_put(map, each->instance, fc_node_scalar(arena, each->held, FC_NOWHERE));
    return map;
}

static void compare_price_dates(struct walk *walk, const char *before, const char *after)
{
    const struct fc_node *earlier = map_price_dates(walk->arena, before),
                         *later = map_price_dates(walk->arena, after);
    FC_EACH_CHILD (instance, later)
        if (fc_node_get(earlier, instance->key))
            note(walk, (struct place){"price list", instance->key, {.topic = FC_TOPIC_PRICES}},
                 fc_node_text(earlier, instance->key), instance->text);
}

const struct fc_change *fc_list_changes(const struct fc_recorded_inputs *before,
                                        const struct fc_recorded_inputs *after, struct fc_arena *arena)
{
    struct walk walk = {arena,
                        NULL,
                        &walk.first,
                        {map_checksums(arena, before->checksums), map_checksums(arena, after->checksums)},
                        fc_node_new(arena, FC_MAP, FC_NOWHERE)};
    const struct place top = {"", NULL, fc_scenario_place};
    /* A sweep is kept as it was written, so prices from the catalog show only in its first variant. */
    walk.prices_only = before->written && after->written;
    compare_nodes(&walk, top, before->resolved, after->resolved);
    walk.prices_only = false;
    if (before->written && after->written)
        compare_nodes(&walk, top, before->written, after->written);
    else
        compare_nodes(&walk, below(&walk, top, "sweep"), fc_node_get(before->written, "sweep"),
                      fc_node_get(after->written, "sweep"));
    if (before->plan_settings && after->plan_settings)
        compare_nodes(&walk, below(&walk, top, "plan"), before->plan_settings, after->plan_settings);
    compare_other_files(&walk);
    compare_price_dates(&walk, before->price_sources, after->price_sources);
    note(&walk, below(&walk, top, "fleetcast"), before->version, after->version);
    return walk.first;
}
