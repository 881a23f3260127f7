#include "models/base/set.h"

#include <search.h>
#include <string.h>

#include "models/base/memory.h"

const void *fc_set_add(struct fc_set *set, const void *key)
{
    return *(const void **)fc_allocated(tsearch(key, &set->root, set->compare));
}

bool fc_set_has(const struct fc_set *set, const void *key)
{
    return tfind(key, &set->root, set->compare) != NULL;
}

void fc_set_remove(struct fc_set *set, const void *key)
{
    tdelete(key, &set->root, set->compare);
}

static void keep(void *key)
{
    (void)key;
}

void fc_set_free(struct fc_set *set)
{
    tdestroy(set->root, keep);
    set->root = NULL;
}

int fc_compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}
