/* Example command lines, for --help and the man page. */
#pragma once

#include <stdio.h>

struct fc_example {
    const char *topic; /* a command's name; "" for the program as a whole */
    const char *line, *meaning;
};

/* Ends with a row whose topic is NULL. */
extern const struct fc_example fc_examples[];

void fc_print_examples(FILE *stream, const char *topic);
