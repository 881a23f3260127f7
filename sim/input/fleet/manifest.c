#include "sim/input/fleet/manifest.h"

#include <stdlib.h>
#include <string.h>

#include "sim/input/text/yaml.h"

static const struct kind {
    const char *kind, *group, *policy;
    bool (*translate)(struct fc_translation *self, struct fc_node *document);
} kinds[] = {
    {"HorizontalPodAutoscaler", "autoscaling/", "hpa", fc_translate_hpa},
    {"ScaledObject", "keda.sh/", "keda", fc_translate_keda},
    {"Service", "serving.knative.dev/", "knative", fc_translate_knative},
};

const char *fc_take_text(struct fc_node *map, const char *key)
{
    const struct fc_node *node = fc_node_take(map, key);
    return node ? node->text : NULL;
}

void fc_move_fields(struct fc_translation *self, struct fc_node *from, const struct fc_renaming *renamings,
                    struct fc_node *to)
{
    for (; renamings->field; renamings++) {
        struct fc_node *node = fc_node_take(from, renamings->field);
        if (!node)
            continue;
        if (renamings->unit && node->kind == FC_SCALAR)
            node->text = fc_arena_printf(self->reader->arena, "%s%s", node->text, renamings->unit);
        node->quoted = false;
        fc_node_put(to, renamings->key, node);
    }
}

static void report_leftovers(struct fc_translation *self, const struct fc_node *node, const char *path)
{
    enum { MOST_NAMED = 200 };
    if (self->leftovers > MOST_NAMED)
        return;
    if (node->kind == FC_SCALAR)
        fc_warn_at(self->reader, node->key_at, "%s is not modelled, and is left out%s", path,
                   self->leftovers++ == MOST_NAMED ? "; any more such fields go unnamed" : "");
    int index = 0;
    FC_EACH_CHILD (child, node)
        report_leftovers(
            self, child,
            node->kind == FC_MAP
                ? fc_arena_printf(self->reader->arena, "%s%s%s", path, path[0] ? "." : "", child->key)
                : fc_arena_printf(self->reader->arena, "%s[%d]", path, index++));
}

static const struct kind *kind_of(const struct fc_node *document)
{
    const char *kind = fc_node_text(document, "kind"), *version = fc_node_text(document, "apiVersion");
    for (size_t i = 0; kind && version && i < FC_COUNT(kinds); i++)
        if (strcmp(kind, kinds[i].kind) == 0 && strncmp(version, kinds[i].group, strlen(kinds[i].group)) == 0)
            return &kinds[i];
    return NULL;
}

/* The file may hold other objects too, as documents or as the items of a List. */
static bool find_autoscaler(struct fc_reader *reader, const struct fc_node *documents, struct fc_node **found)
{
    FC_EACH_CHILD (document, documents) {
        const struct fc_node *items = fc_node_get(document, "items");
        if (items && !find_autoscaler(reader, items, found))
            return false;
        if (kind_of(document) && *found)
            return FC_REJECT(reader, document, "a second autoscaler starts here; keep one in the file");
        if (kind_of(document))
            *found = document;
    }
    return true;
}

static struct fc_node *load_autoscaler(struct fc_reader *reader, struct fc_node *path)
{
    const char *name = fc_expect(reader, path, FC_SCALAR) ? fc_node_path(reader, path) : NULL;
    char *text = name ? fc_read_text(reader, name, path->at) : NULL;
    const struct fc_node *documents = text ? fc_yaml_parse_all(reader, text, name) : NULL;
    struct fc_node *found = NULL;
    free(text);
    if (!documents || !find_autoscaler(reader, documents, &found))
        return NULL;
    if (!found)
        fc_error_set(reader->error, documents->at,
                     "found no HorizontalPodAutoscaler, KEDA ScaledObject or Knative Service here");
    return found;
}

struct fc_node *fc_read_manifest(struct fc_reader *reader, struct fc_node *path, const struct fc_node *stated)
{
    struct fc_node *document = load_autoscaler(reader, path);
    const struct kind *kind = document ? kind_of(document) : NULL;
    if (!kind)
        return NULL;
    const struct fc_node *policy = fc_node_get(stated, "policy");
    if (policy && strcasecmp(policy->text, kind->policy) != 0) {
        fc_error_set(reader->error, policy->at, "the manifest is a %s, so policy must be %s, or left out",
                     kind->kind, kind->policy);
        return NULL;
    }
    struct fc_translation self = {reader, stated, fc_node_new(reader->arena, FC_MAP, document->at)};
    self.scaling = fc_node_section(reader->arena, self.settings, "scaling");
    fc_node_default(reader->arena, self.scaling, "policy", "%s", kind->policy);
    if (!kind->translate(&self, document))
        return NULL;
    fc_node_take(fc_node_get(document, "spec"), "scaleTargetRef");
    FC_EACH_CHILD (child, document)
        if (!strstr(" apiVersion kind metadata status ", fc_arena_printf(reader->arena, " %s ", child->key)))
            report_leftovers(&self, child, child->key);

    /* Annotations are mostly other tools' business, but these steer the autoscaler. */
    const struct fc_node *annotations = fc_node_get(fc_node_get(document, "metadata"), "annotations");
    for (const struct fc_node *note = annotations ? annotations->first : NULL; note; note = note->next)
        if (note->key && strncmp(note->key, "autoscaling.", 12) == 0)
            fc_warn_at(reader, note->key_at, "metadata.annotations.%s is not modelled, and is left out",
                       note->key);
    return self.settings;
}
