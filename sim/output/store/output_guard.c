#include "sim/output/store/output_guard.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/output/results/results_read.h"
#include "sim/output/results/seal.h"

const char *fc_input_path(const char *input)
{
    for (int words = 0; words < 2 && *input; input++)
        words += *input == ' ';
    return input;
}

/* Standard input may be a redirected file. */
static bool find_input(const char *path, struct stat *file)
{
    return (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, file) : stat(path, file)) == 0;
}

static bool is_input(const char *path, const struct stat *file)
{
    struct stat input;
    return find_input(path, &input) && input.st_dev == file->st_dev && input.st_ino == file->st_ino;
}

/* NULL unless the file is a results file that can be read. */
static const char *results_attribute(const char *path, const char *name, struct fc_arena *arena)
{
    struct fc_results_reader reader = {.arena = arena};
    const char *text = fc_h5_open(&reader.h5, path) ? fc_results_text(&reader, "/", name) : "";
    return fc_h5_close(&reader.h5) && text[0] ? text : NULL;
}

/* A damaged one counts, since running again is the cure. */
static bool is_results(const char *path)
{
    struct fc_arena arena = {0};
    bool found = fc_has_seal(path) || results_attribute(path, "fleetcast_version", &arena);
    fc_arena_free(&arena);
    return found;
}

const struct fc_file_kind fc_results_kind = {"a results file", .test = is_results};

bool fc_file_matches(const char *path, const char *pattern)
{
    char opening[1 << 16];
    regex_t expression;
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    opening[fread(opening, 1, sizeof opening - 1, file)] = '\0';
    fclose(file);
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&expression, opening, 0, NULL, 0) == 0;
    regfree(&expression);
    return matches;
}

bool fc_may_replace(const struct fc_output *output, bool force, struct fc_error *error)
{
    static const char way_on[] = "name another file, or replace it with --force";
    const struct fc_file_kind *kind = output->kind;
    struct stat existing;
    if (strcmp(output->path, "-") == 0)
        return FC_FAIL(error, FC_NOWHERE,
                       "this output cannot go to standard output; name a file in place of -");
    if (force || stat(output->path, &existing) != 0 || !S_ISREG(existing.st_mode) || !existing.st_size)
        return true;
    for (const struct fc_note *input = output->inputs.first; input; input = input->next)
        if (is_input(fc_input_path(input->text), &existing))
            return FC_FAIL(error, FC_IN_FILE(output->path), "cannot write here: it is one of the inputs; %s",
                           way_on);
    if (!kind->test && !kind->pattern)
        return FC_FAIL(error, FC_IN_FILE(output->path), "it exists already; %s", way_on);
    return (kind->test ? kind->test(output->path) : fc_file_matches(output->path, kind->pattern)) ||
           FC_FAIL(error, FC_IN_FILE(output->path), "it exists already, and is not %s; %s", kind->name,
                   way_on);
}

/* Both are lines of inputs. A scenario that is no longer where it was is known by its checksum. */
static bool is_same_scenario(const char *earlier, const char *now)
{
    const char *path = fc_input_path(earlier);
    struct stat file;
    if (strcmp(path, fc_input_path(now)) == 0)
        return true;
    return find_input(path, &file) ? is_input(fc_input_path(now), &file)
                                   : strncmp(earlier, now, (size_t)(path - earlier)) == 0;
}

const char *fc_other_scenario(const struct fc_output *output, struct fc_arena *arena)
{
    struct stat existing;
    const char *inputs = stat(output->path, &existing) == 0 && S_ISREG(existing.st_mode)
                             ? results_attribute(output->path, "input_checksums", arena)
                             : NULL;
    if (!inputs)
        return NULL;
    const char *earlier = fc_arena_printf(arena, "%.*s", (int)strcspn(inputs, "\n"), inputs);
    return is_same_scenario(earlier, output->inputs.first->text) ? NULL : fc_input_path(earlier);
}
