#include "models/base/notes.h"

#include <string.h>

bool fc_notes_has(const struct fc_notes *notes, const char *text)
{
    const struct fc_note *note = notes->first;
    while (note && strcmp(note->text, text) != 0)
        note = note->next;
    return note;
}

void fc_notes_add(struct fc_notes *notes, struct fc_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = fc_arena_vprintf(arena, format, arguments);
    va_end(arguments);

    if (fc_notes_has(notes, text))
        return;
    struct fc_note **slot = &notes->first;
    while (*slot)
        slot = &(*slot)->next;
    *slot = FC_NEW(arena, struct fc_note, 1);
    (*slot)->text = text;
}
