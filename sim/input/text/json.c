#include "sim/input/text/json.h"

#include <stdlib.h>
#include <string.h>

#include "sim/input/text/bind.h"
#include "sim/input/text/limits.h"
#include "sim/input/text/yaml.h"

/* YAML refuses surrogates and NUL, which generated text holds and no reader here needs. */
static char *skip_string(char *c)
{
    static const char replacement[4] = {'f', 'f', 'f', 'd'};
    for (c++; *c && *c != '"'; c++) {
        if (*c != '\\' || !c[1])
            continue;
        c++;
        bool surrogate =
            strncasecmp(c, "ud", 2) == 0 && strspn(c + 2, "0123456789abcdefABCDEF") >= 3 && c[2] >= '8';
        if (surrogate || strncmp(c, "u0000", 5) == 0)
            memcpy(c + 1, replacement, sizeof replacement);
    }
    return *c ? c : c - 1;
}

/* Roughly, and far sooner than the parser would. */
static bool has_too_many_values(char *text)
{
    int count = 0;
    for (char *c = text; *c && count <= FC_MOST_JSON_VALUES; c++) {
        c = *c == '"' ? skip_string(c) : c;
        count += *c == ',' || *c == ':' || *c == '[' || *c == '{';
    }
    return count > FC_MOST_JSON_VALUES;
}

/* Returns how many values stand side by side. `joined` gets them as one array, on the same lines. */
static int prepare(char *text, char *joined)
{
    int depth = 0, values = 0;
    *joined++ = '[';
    for (char *c = text; *c; c++) {
        char *start = c;
        if (*c == '"')
            c = skip_string(c);
        else if (*c == '\t')
            *c = ' ';
        joined = mempcpy(joined, start, (size_t)(c - start) + 1);
        depth += *start == '{' || *start == '[';
        if ((*start == '}' || *start == ']') && --depth == 0) {
            *joined++ = ',';
            values++;
        }
    }
    *joined = ']';
    return values;
}

struct fc_node *fc_json_parse_objects(struct fc_reader *reader, char *text, const char *name)
{
    if (has_too_many_values(text)) {
        fc_error_set(reader->error, FC_IN_FILE(name), "a file may hold at most %d keys and values",
                     FC_MOST_JSON_VALUES);
        return NULL;
    }
    char *joined = fc_alloc(2 * strlen(text) + 3, 1);
    struct fc_node *root =
        fc_yaml_parse_up_to(reader, prepare(text, joined) > 1 ? joined : text, name, FC_MOST_JSON_VALUES);
    free(joined);
    if (!root)
        return NULL;
    if (root->kind != FC_LIST) {
        struct fc_node *only = root;
        root = fc_node_new(reader->arena, FC_LIST, only->at);
        fc_node_append(root, only);
    }
    FC_EACH_CHILD (object, root)
        if (!fc_expect(reader, object, FC_MAP))
            return NULL;
    return root;
}

struct fc_node *fc_json_get(const struct fc_node *object, const char *key)
{
    struct fc_node *value = fc_node_get(object, key);
    return value && !fc_node_is_null(value) ? value : NULL;
}
