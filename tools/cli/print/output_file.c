#include "tools/cli/print/output_file.h"

#include <errno.h>
#include <string.h>

#include "sim/output/store/staged_file.h"

static enum fc_status cannot_write(const struct fc_arguments *arguments, const char *path)
{
    fc_error_set(arguments->error, FC_IN_FILE(path), "cannot write: %s", strerror(errno));
    return FC_FAILED;
}

enum fc_status fc_write_output(const struct fc_arguments *arguments, const char *path,
                               enum fc_status (*write)(FILE *stream, void *context), void *context)
{
    if (strcmp(path, "-") == 0)
        return write(stdout, context);
    struct fc_notes inputs = {0};
    struct fc_staged_file file;
    if (arguments->operands.count)
        fc_notes_add(&inputs, arguments->arena, "- - %s", arguments->operands.items[0]);
    if (!fc_stage_file(&file, path, &inputs, arguments->arena, arguments->error))
        return FC_BAD_INPUT;
    FILE *stream = fopen(file.temporary, "w");
    enum fc_status status = stream ? write(stream, context) : cannot_write(arguments, path);
    bool whole = stream && !ferror(stream);
    if (stream && (fclose(stream) != 0 || !whole) && status == FC_DONE)
        status = cannot_write(arguments, path);
    if (status != FC_DONE) {
        fc_discard_file(&file);
        return status;
    }
    if (!fc_commit_file(&file, arguments->error))
        return FC_FAILED;
    fprintf(stderr, "Wrote %s\n", path);
    return FC_DONE;
}
