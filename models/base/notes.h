/* Lines of text without repeats, in the order first added. A zeroed value is empty. */
#pragma once

#include <stdbool.h>

#include "models/base/memory.h"

struct fc_notes {
    struct fc_note {
        const char *text;
        struct fc_note *next;
    } * first;
};

bool fc_notes_has(const struct fc_notes *notes, const char *text);
void fc_notes_add(struct fc_notes *notes, struct fc_arena *arena, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
