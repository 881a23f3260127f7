#include "models/workload/job.h"

#include <math.h>

const char *const fc_workload_kinds[] = {"interactive", "batch", "training", NULL};

fc_time fc_spell_length(const struct fc_training_spell *spell)
{
    fc_wide length =
        spell->restore + spell->work + (fc_wide)fc_ceil_div(spell->work, spell->interval) * spell->write;
    return (fc_time)FC_MIN(length, FC_LONGEST);
}

struct fc_training_progress fc_spell_progress(const struct fc_training_spell *spell, fc_time elapsed)
{
    if (elapsed >= fc_spell_length(spell))
        return (struct fc_training_progress){.saved = spell->work, .checkpointing = elapsed - spell->work};
    fc_time training = FC_MAX(elapsed - spell->restore, 0), cycle = spell->interval + spell->write;
    fc_time saved = training / cycle * spell->interval;
    fc_time unsaved = FC_MIN(training % cycle, FC_MIN(spell->interval, spell->work - saved));
    return (struct fc_training_progress){saved, unsaved, elapsed - saved - unsaved};
}

/* J. T. Daly, Future Generation Computer Systems 22 (2006). Its first term is Young's formula. */
fc_time fc_best_checkpoint_interval(fc_time write, double mean_ns)
{
    double ratio = (double)write / (2 * mean_ns);
    double best = ratio < 1
                      ? sqrt(2 * (double)write * mean_ns) * (1 + sqrt(ratio) / 3 + ratio / 9) - (double)write
                      : mean_ns;
    return FC_MAX(fc_time_from_ns(best), FC_SECOND);
}
