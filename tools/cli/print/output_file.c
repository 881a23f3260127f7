#include "tools/cli/print/output_file.h"

#include <errno.h>
#include <string.h>

#include "sim/input/text/yaml.h"
#include "sim/output/store/staged_file.h"

static enum fc_status cannot_write(struct fc_error *error, const char *path)
{
    fc_error_set(error, FC_IN_FILE(path), "cannot write: %s", strerror(errno));
    return FC_FAILED;
}

static enum fc_status write_staged(const struct fc_reader *reader, const char *path,
                                   enum fc_status (*write)(FILE *stream, void *context), void *context)
{
    struct fc_staged_file file;
    if (!fc_stage_file(&file, path, &reader->inputs, reader->arena, reader->error))
        return FC_BAD_INPUT;
    FILE *stream = fopen(file.temporary, "w");
    enum fc_status status = stream ? write(stream, context) : cannot_write(reader->error, path);
    bool whole = stream && !ferror(stream);
    if (stream && (fclose(stream) != 0 || !whole) && status == FC_DONE)
        status = cannot_write(reader->error, path);
    if (status != FC_DONE) {
        fc_discard_file(&file);
        return status;
    }
    return fc_commit_file(&file, reader->error) ? FC_DONE : FC_FAILED;
}

enum fc_status fc_write_output(const struct fc_arguments *arguments, const char *path,
                               enum fc_status (*write)(FILE *stream, void *context), void *context)
{
    if (strcmp(path, "-") == 0)
        return write(stdout, context);
    struct fc_reader reader = {.arena = arguments->arena, .error = arguments->error};
    if (arguments->operands.count)
        fc_notes_add(&reader.inputs, arguments->arena, "- - %s", arguments->operands.items[0]);
    enum fc_status status = write_staged(&reader, path, write, context);
    if (status == FC_DONE)
        fprintf(stderr, "Wrote %s\n", path);
    return status;
}

static enum fc_status write_text(FILE *stream, void *text)
{
    fputs(text, stream);
    return FC_DONE;
}

enum fc_status fc_save_yaml(struct fc_reader *reader, const char *path, const struct fc_node *root)
{
    return write_staged(reader, path, write_text, (void *)fc_yaml_format(reader->arena, root));
}

bool fc_can_write(const struct fc_arguments *arguments, const char *path, const struct fc_notes *inputs)
{
    struct fc_staged_file file;
    if (!fc_stage_file(&file, path, inputs, arguments->arena, arguments->error))
        return false;
    fc_discard_file(&file);
    return true;
}
