/* The runs of an unfinished study, which `fleetcast merge --partial` turns into a results file. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "models/base/time.h"
#include "sim/output/store/codec.h"
#include "sim/study/merge.h"

enum { PREAMBLE_BYTES = 24 };

struct head {
    uint32_t kind, checksum;
    uint64_t size;
};

/* Where the record at `at` has its body; 0 when it is not whole. */
static size_t read_head(const void *bytes, size_t size, size_t at, struct head *head)
{
    size_t body = at + sizeof *head;
    if (body > size)
        return 0;
    memcpy(head, (const char *)bytes + at, sizeof *head);
    return head->size <= size - body ? body : 0;
}

/* Most bytes are text or figures. Counts and indices open a record, or close the study's. */
bool fuzz_mutate_record(uint8_t *data, size_t size, unsigned seed)
{
    enum { OPENING = 32, CLOSING = 400 };
    static const int32_t edges[] = {0, 1, 2, 3, 4, 100, 99999, -1, -2, INT32_MAX, INT32_MIN};
    struct head head;
    size_t from = 0, length = 0, seen = 0;
    for (size_t at = PREAMBLE_BYTES, body; (body = read_head(data, size, at, &head)); at = body + head.size) {
        if ((size_t)rand_r(&seed) % ++seen)
            continue;
        length = FC_MIN(head.size, head.kind == FC_RECORD_STUDY ? CLOSING : OPENING);
        from = head.kind == FC_RECORD_STUDY ? body + head.size - length : body;
        if (head.kind == FC_RECORD_STUDY && rand_r(&seed) % 2)
            break;
    }
    if (length < sizeof *edges)
        return false;
    memcpy(data + from + (size_t)rand_r(&seed) % (length - sizeof *edges + 1),
           &edges[(size_t)rand_r(&seed) % FC_COUNT(edges)], rand_r(&seed) % 2 ? sizeof *edges : 1);
    return true;
}

/* Otherwise no change would get past them. */
static void mend_checksums(const struct fuzz_case *input)
{
    struct head head;
    for (size_t at = PREAMBLE_BYTES, body; (body = read_head(input->bytes, input->size, at, &head));
         at = body + head.size)
        fc_record_end(&(struct fc_codec){input->bytes, body + head.size}, body, head.kind);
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
