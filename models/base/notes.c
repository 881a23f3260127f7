#include "models/base/notes.h"

#include <string.h>

void fc_notes_add(struct fc_notes *notes, struct fc_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = fc_arena_vprintf(arena, format, arguments);
    va_end(arguments);

    struct fc_note **slot = &notes->first;
    for (; *slot; slot = &(*slot)->next)
        if (strcmp((*slot)->text, text) == 0)
            return;
    *slot = FC_NEW(arena, struct fc_note, 1);
    (*slot)->text = text;
}
