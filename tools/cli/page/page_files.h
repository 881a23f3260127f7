/* The files of tools/report, and chart.js if the build found it. */
#pragma once

/* Ends with a row whose name is NULL. */
extern const struct fc_page_file {
    const char *name, *text;
} fc_page_files[];
