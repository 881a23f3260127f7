/* Bounds on what is read, above anything real, so that no file can hang the program or exhaust its memory.
 * docs/limits.md lists those that real use may reach. */
#pragma once

enum {
    FC_MOST_FILE_BYTES = 250000000, /* of one that is held whole, once unzipped */
    FC_MOST_ROW_BYTES = 64000000,   /* in one that is streamed */
    FC_MOST_COMPRESSION = 250,      /* times; gzip can reach 1,032 */
    FC_MOST_CSV_COLUMNS = 16384,    /* as in a spreadsheet */
    FC_MOST_DEPTH = 64,
    FC_MOST_KEYS = 10000, /* of one mapping */
    FC_MOST_YAML_VALUES = 1000000,
    FC_MOST_JSON_VALUES = 10000000,
    FC_MOST_ALIASED_VALUES = 200000,
};
