#include "sim/output/comparison/comparison.h"

static const char **read_by_strategy(struct fc_results_reader *reader, const struct fc_comparison *comparison,
                                     const char *path)
{
    struct fc_label_list texts = fc_results_names(reader, path);
    fc_h5_check(&reader->h5, texts.count == comparison->strategies.count ? 0 : -1);
    return texts.names;
}

static void read_axis(struct fc_results_reader *reader, struct fc_comparison *comparison, const char *name)
{
    const char *path =
        fc_arena_printf(reader->arena, "summary/%s", fc_axis_coordinate(reader->arena, "axis", name));
    const char **choices = read_by_strategy(reader, comparison, path);
    for (int i = 0; i < comparison->strategies.count && !reader->h5.failure; i++)
        comparison->verdicts[i].choices[comparison->axis_count] = choices[i];
    comparison->axes[comparison->axis_count++] = (struct fc_axis_info){
        name, fc_results_text(reader, path, "path"), fc_results_number(reader, path, "is_demand", 0) != 0,
        fc_results_texts(reader, path, "labels")};
}

void fc_read_sweep_results(struct fc_results_reader *reader, struct fc_comparison *comparison)
{
    struct fc_notes names = fc_split_lines(fc_results_text(reader, "/", "sweep_axes"), reader->arena);
    size_t axes = 0;
    for (const struct fc_note *name = names.first; name; name = name->next)
        axes++;
    const char **bases =
        axes ? read_by_strategy(reader, comparison, "summary/base_strategy") : comparison->strategies.names;
    if (reader->h5.failure)
        return;
    for (int i = 0; i < comparison->strategies.count; i++) {
        comparison->verdicts[i].base = bases[i];
        comparison->verdicts[i].choices = FC_NEW(reader->arena, const char *, axes);
    }
    comparison->axes = FC_NEW(reader->arena, struct fc_axis_info, axes);
    for (const struct fc_note *name = names.first; name; name = name->next)
        read_axis(reader, comparison, name->text);
    fc_h5_check(&reader->h5, !reader->h5.failure && fc_find_demands(comparison) ? 0 : -1);
    if (!fc_results_has(reader, "infeasible"))
        return;
    struct fc_label_list reasons = fc_results_names(reader, "infeasible/reason");
    comparison->infeasible = fc_results_names(reader, "infeasible/variant");
    comparison->reasons = reasons.names;
    fc_h5_check(&reader->h5, reasons.count == comparison->infeasible.count ? 0 : -1);
}
