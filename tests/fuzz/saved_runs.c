/* The runs of an unfinished study, which `fleetcast merge --partial` turns into a results file. */
#include "tests/fuzz/fuzz.h"

#include <string.h>

#include "sim/output/codec.h"
#include "sim/study/merge.h"

enum { PREAMBLE_BYTES = 24 };

/* Otherwise no change would get past them. */
static void mend_checksums(const struct fuzz_case *input)
{
    struct {
        uint32_t kind, checksum;
        uint64_t size;
    } head;
    for (size_t body = PREAMBLE_BYTES + sizeof head; body <= input->size; body += head.size + sizeof head) {
        memcpy(&head, input->bytes + body - sizeof head, sizeof head);
        if (head.size > input->size - body)
            break;
        fc_record_end(&(struct fc_codec){input->bytes, body + head.size}, body, head.kind);
    }
    fuzz_save(input->bytes, input->size);
}

void fuzz_saved_runs(const struct fuzz_case *input)
{
    struct fc_error *error = input->reader->error;
    mend_checksums(input);
    if (fc_merge_parts(&(const char *){FUZZ_FILE}, 1, "merged.h5", true,
                       &(struct fc_study_options){.threads = 1}, error) == FC_DONE)
        fc_comparison_free(fc_comparison_read("merged.h5", error));
}
