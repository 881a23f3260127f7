#include "sim/output/comparison/comparison.h"

void fc_read_bills(struct fc_results_reader *reader, struct fc_comparison *comparison)
{
    struct fc_arena scratch = {0};
    struct fc_results_reader file = {reader->h5, &scratch};
    size_t rows = 0;
    const double *amounts = fc_results_numbers(&file, "bill/amount", &rows);
    const double *items = fc_results_numbers(&file, "bill/item", &(size_t){rows});
    const double *strategies = fc_results_numbers(&file, "bill/strategy_index", &(size_t){rows});
    for (size_t i = 0; i < rows && !file.h5.failure; i++) {
        bool valid = items[i] >= 0 && strategies[i] >= 0 && strategies[i] < comparison->strategies.count;
        fc_h5_check(&file.h5, valid ? 0 : -1);
        /* A later release may have more items. */
        if (valid && items[i] < FC_ITEMS)
            comparison->verdicts[(int)strategies[i]].bill[(int)items[i]] += amounts[i];
    }
    for (int i = 0; i < comparison->strategies.count; i++)
        for (int item = 0; item < FC_ITEMS; item++)
            comparison->verdicts[i].bill[item] /= comparison->verdicts[i].replications;
    reader->h5 = file.h5;
    fc_arena_free(&scratch);
}
