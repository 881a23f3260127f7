#include "tools/cli/print/output_file.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/input/text/yaml.h"
#include "sim/output/store/staged_file.h"

bool fc_is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static enum fc_status cannot_write(struct fc_error *error, const char *path)
{
    fc_error_set(error, FC_IN_FILE(path), "cannot write: %s", strerror(errno));
    return FC_FAILED;
}

static bool stage(const struct fc_arguments *arguments, const struct fc_output *output,
                  struct fc_staged_file *file)
{
    return fc_may_replace(output, fc_option(arguments, "force"), arguments->error) &&
           fc_stage_file(file, output->path, arguments->arena, arguments->error);
}

static enum fc_status write_staged(const struct fc_arguments *arguments, const struct fc_output *output,
                                   enum fc_status (*write)(FILE *stream, void *context), void *context)
{
    struct fc_staged_file file;
    if (!stage(arguments, output, &file))
        return FC_BAD_INPUT;
    FILE *stream = fopen(file.temporary, "w");
    enum fc_status status = stream ? write(stream, context) : cannot_write(arguments->error, output->path);
    bool whole = stream && !ferror(stream);
    if (stream && (fclose(stream) != 0 || !whole) && status == FC_DONE)
        status = cannot_write(arguments->error, output->path);
    if (status != FC_DONE) {
        fc_discard_file(&file);
        return status;
    }
    return fc_commit_file(&file, arguments->error) ? FC_DONE : FC_FAILED;
}

enum fc_status fc_write_output(const struct fc_arguments *arguments, const struct fc_output *output,
                               enum fc_status (*write)(FILE *stream, void *context), void *context)
{
    if (fc_is_standard_output(output->path))
        return write(stdout, context);
    enum fc_status status = write_staged(arguments, output, write, context);
    if (status == FC_DONE)
        fprintf(stderr, "Wrote %s\n", output->path);
    return status;
}

static enum fc_status write_text(FILE *stream, void *text)
{
    fputs(text, stream);
    return FC_DONE;
}

enum fc_status fc_save_yaml(const struct fc_arguments *arguments, const struct fc_output *output,
                            const struct fc_node *root)
{
    void *text = (void *)fc_yaml_format(arguments->arena, root);
    return fc_is_standard_output(output->path) ? write_text(stdout, text)
                                               : write_staged(arguments, output, write_text, text);
}

static bool can_stage(const struct fc_arguments *arguments, const struct fc_output *output)
{
    struct fc_staged_file file;
    if (!stage(arguments, output, &file))
        return false;
    fc_discard_file(&file);
    return true;
}

bool fc_can_write(const struct fc_arguments *arguments, const struct fc_output *output)
{
    return fc_is_standard_output(output->path) || can_stage(arguments, output);
}

static const char *default_results(const struct fc_arguments *arguments, const char *ending,
                                   const struct fc_notes *inputs)
{
    struct fc_arena *arena = arguments->arena;
    const char *scenario = arguments->operands.items[0], *slash = strrchr(scenario, '/'),
               *name = slash ? slash + 1 : scenario, *dot = strrchr(name, '.');
    int length = (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name));
    /* If this fails, so does writing the file, with the better message. */
    mkdir("results", 0777);
    struct fc_output output = {fc_arena_printf(arena, "results/%.*s%s", length, name, ending),
                               .inputs = *inputs};
    const char *usual = output.path, *owner = fc_other_scenario(&output, arena);
    if (!owner)
        return usual;
    int number = 2;
    do
        output.path = fc_arena_printf(arena, "results/%.*s-%d%s", length, name, number++, ending);
    while (fc_other_scenario(&output, arena));
    fprintf(stderr, "%s holds the results of %s, so these go to %s\n", usual, owner, output.path);
    return output.path;
}

const char *fc_results_path(const struct fc_arguments *arguments, const char *option, const char *ending,
                            const struct fc_notes *inputs)
{
    const char *named = fc_option(arguments, option),
               *path = named ? named : default_results(arguments, ending, inputs);
    return can_stage(arguments, &(struct fc_output){path, &fc_results_kind, *inputs}) ? path : NULL;
}
