/* --set PATH=VALUE. Names may hold dots, so the longest existing name that fits the path is taken. */
#include "sim/input/scenario_read.h"

#include <string.h>

#include "sim/input/sections.h"
#include "sim/input/text/limits.h"
#include "sim/input/text/yaml.h"

struct override {
    struct fc_reader *reader;
    struct fc_location at;
    struct fc_node *value;
    /* The levels that a list of deployments or pools may be inherited from, outermost first. */
    const struct fc_node *levels[3];
    int level_count;
};

static const char *name_of(const struct fc_node *parent, const struct fc_node *child)
{
    return parent->kind == FC_MAP ? child->key : fc_node_text(child, "name");
}

static struct fc_node *find_child(const struct fc_node *parent, const char *path, size_t *length)
{
    struct fc_node *found = NULL;
    *length = strcspn(path, ".");
    FC_EACH_CHILD (child, parent) {
        const char *name = name_of(parent, child);
        size_t size = name ? strlen(name) : 0;
        if (name && size >= *length && strncmp(name, path, size) == 0 && (!path[size] || path[size] == '.')) {
            found = child;
            *length = size;
        }
    }
    return found;
}

static bool refuse_unknown(struct override *self, const struct fc_node *parent, const char *name)
{
    struct fc_hint hint = {.wrong = name};
    FC_EACH_CHILD (child, parent)
        if (name_of(parent, child))
            fc_hint_consider(&hint, name_of(parent, child));
    return FC_FAIL(self->reader->error, self->at, "%s has nothing named '%s'; %s",
                   parent->key ? parent->key : "the list", name, fc_hint_text(&hint));
}

static struct fc_node *create_child(struct override *self, struct fc_node *parent, const char *key)
{
    struct fc_arena *arena = self->reader->arena;
    if (strcmp(key, "deployments") != 0 && strcmp(key, "pools") != 0)
        return fc_node_put(parent, key, fc_node_new(arena, FC_MAP, self->at));
    for (int i = self->level_count - 1; i >= 0; i--)
        if (fc_node_get(self->levels[i], key))
            return fc_node_put(parent, key, fc_node_copy(arena, fc_node_get(self->levels[i], key)));
    fc_error_set(self->reader->error, self->at, "no %s are listed there; set the key one level up", key);
    return NULL;
}

static bool assign(struct override *self, struct fc_node *parent, const char *path, int depth)
{
    struct fc_arena *arena = self->reader->arena;
    size_t length;
    struct fc_node *child = find_child(parent, path, &length);
    /* The keys of a sweep are whole paths. */
    if (!child && depth == 1 && strcmp(parent->key, "sweep") == 0 && strncmp(path, "sample.", 7) != 0)
        length = strlen(path);
    const char *key = fc_arena_printf(arena, "%.*s", (int)length, path);
    bool holds_names =
        depth == 1 && (strcmp(parent->key, "strategies") == 0 || strcmp(parent->key, "workloads") == 0);
    if (depth == FC_MOST_DEPTH)
        return FC_FAIL(self->reader->error, ((struct fc_location){self->at.file, self->at.line}),
                       "a path may have at most %d parts", FC_MOST_DEPTH);
    if (!length)
        return FC_FAIL(self->reader->error, self->at, "the path has an empty part; write it as a.b.c=VALUE");
    if (!child && (parent->kind == FC_LIST || (holds_names && path[length])))
        return refuse_unknown(self, parent, key);
    if (!path[length] && parent->kind == FC_LIST)
        return FC_FAIL(self->reader->error, self->at, "name a key of '%s', or set the whole list", key);
    if (!path[length]) {
        fc_node_put(parent, key, self->value);
        return true;
    }

    if (!child && !(child = create_child(self, parent, key)))
        return false;
    if (!holds_names)
        fc_expand_shorthand(arena, child);
    if (child->kind == FC_SCALAR && (!child->text[0] || fc_node_is_null(child)))
        child->kind = FC_MAP;
    if (child->kind == FC_SCALAR)
        return FC_FAIL(self->reader->error, self->at, "%s is '%s', which has no keys; set it as a whole", key,
                       child->text);
    if ((holds_names || parent->kind == FC_LIST) && self->level_count < (int)FC_COUNT(self->levels))
        self->levels[self->level_count++] = child;
    return assign(self, child, path + length + 1, depth + 1);
}

bool fc_set_path(struct fc_reader *reader, struct fc_node *root, const char *path, struct fc_location at,
                 struct fc_node *value)
{
    struct override self = {reader, at, value, {fc_node_get(root, "defaults")}, 1};
    value->key_at = at;
    return assign(&self, root, path, 0);
}

static void relocate(struct fc_node *node, struct fc_location at)
{
    node->at = node->key_at = at;
    FC_EACH_CHILD (child, node)
        relocate(child, at);
}

bool fc_apply_override(struct fc_reader *reader, struct fc_node *root, const char *assignment)
{
    /* Paths in a value are relative to the scenario, like those in the file. */
    struct fc_location at = {.file = root->at.file,
                             .flag = fc_arena_printf(reader->arena, "--set %s", assignment)};
    const char *equals = strchr(assignment, '=');
    if (!equals || !equals[1 + strspn(equals + 1, " ")])
        return FC_FAIL(reader->error, at, "expected PATH=VALUE, such as workloads.chat.arrivals.rate=40/s");
    struct fc_node *value = fc_yaml_parse(reader, equals + 1, at.flag);
    if (!value || !fc_expect(reader, root, FC_MAP))
        return false;
    relocate(value, at);
    return fc_set_path(reader, root,
                       fc_arena_printf(reader->arena, "%.*s", (int)(equals - assignment), assignment), at,
                       value);
}
