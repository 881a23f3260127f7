/* A set of keys that the caller owns. Set `compare`, and zero the rest. */
#pragma once

#include <stdbool.h>

struct fc_set {
    int (*compare)(const void *a, const void *b);
    void *root;
};

/* Returns `key`, or the equal one that was there first. */
const void *fc_set_add(struct fc_set *set, const void *key);
bool fc_set_has(const struct fc_set *set, const void *key);
void fc_set_remove(struct fc_set *set, const void *key);
void fc_set_free(struct fc_set *set);

/* For keys that are strings. */
int fc_compare_texts(const void *a, const void *b);
