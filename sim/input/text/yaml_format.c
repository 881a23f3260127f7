#include "sim/input/text/yaml.h"

#include <assert.h>
#include <string.h>
#include <yaml.h>

struct text {
    char *bytes;
    size_t size, capacity;
};

static int collect(void *sink, unsigned char *bytes, size_t size) // NOLINT(readability-non-const-parameter)
{
    struct text *text = sink;
    text->bytes = fc_reserve(text->bytes, &text->capacity, text->size + size + 1, 1);
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    return 1;
}

static int add_scalar(yaml_document_t *document, const char *text, bool quoted)
{
    int id = yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                      quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
    /* A file name can hold bytes that YAML cannot. */
    return id ? id : add_scalar(document, "(not UTF-8)", true);
}

/* Short collections of scalars read best on one line. */
static bool fits_a_line(const struct fc_node *node)
{
    size_t width = 0;
    FC_EACH_CHILD (child, node) {
        if (child->kind != FC_SCALAR)
            return false;
        width += node->kind == FC_MAP ? strlen(child->key) + strlen(child->text) + 4 : 0;
    }
    return width <= 90;
}

static int add(yaml_document_t *document, const struct fc_node *node)
{
    if (node->kind == FC_SCALAR)
        return add_scalar(document, node->text, node->quoted);
    if (node->kind == FC_LIST) {
        int list = yaml_document_add_sequence(
            document, NULL, fits_a_line(node) ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
        FC_EACH_CHILD (child, node)
            yaml_document_append_sequence_item(document, list, add(document, child));
        return list;
    }
    int map = yaml_document_add_mapping(
        document, NULL, fits_a_line(node) ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    FC_EACH_CHILD (child, node) {
        int key = add_scalar(document, child->key, false);
        yaml_document_append_mapping_pair(document, map, key, add(document, child));
    }
    return map;
}

const char *fc_yaml_format(struct fc_arena *arena, const struct fc_node *root)
{
    struct text text = {0};
    yaml_document_t document;
    yaml_emitter_t emitter;
    bool ready =
        yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1) && yaml_emitter_initialize(&emitter);
    assert(ready);
    add(&document, root);
    yaml_emitter_set_output(&emitter, collect, &text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, 140);
    bool written = yaml_emitter_dump(&emitter, &document) && yaml_emitter_close(&emitter);
    assert(written);
    yaml_emitter_delete(&emitter);
    return fc_arena_adopt(arena, text.bytes);
}
