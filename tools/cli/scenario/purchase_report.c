#include "tools/cli/scenario/purchase_report.h"

#include <stdio.h>

#include "sim/input/text/units.h"
#include "tools/cli/print/table.h"

static void describe_job(struct fc_arena *arena, const struct fc_workload *workload,
                         const struct fc_job_plan *plan, const struct fc_pool *pool)
{
    printf("#   %s: %s takes %d worker%s %.4g h, of the %.4g h allowed%s\n", pool->label, workload->name,
           plan->workers, plan->workers > 1 ? "s" : "",
           fc_job_size(&workload->job) / pool->job.speed / plan->workers / (double)FC_HOUR,
           fc_seconds(workload->job.deadline) / 3600,
           pool->job.is_fallback ? "; used when the deadline is at risk" : "");
    if (workload->kind != FC_TRAINING)
        return;
    fc_time interval = pool->job.checkpoint_interval;
    printf("#   %s: a checkpoint takes %s, and is written %s\n", pool->label,
           fc_show_seconds(arena, fc_seconds(plan->checkpoints.write)),
           interval == FC_LONGEST
               ? "at the end only"
               : fc_arena_printf(arena, "every %s of work", fc_show_seconds(arena, fc_seconds(interval))));
}

static void describe_pool(struct fc_arena *arena, const struct fc_pool *pool)
{
    const struct fc_ownership *owned = &pool->ownership;
    if (pool->spot.assumption)
        printf("#   %s: %s\n", pool->label, pool->spot.assumption);
    for (int i = 0; pool->spot.zones->name[0] && i < pool->spot.zone_count; i++)
        printf("#   %s: zone %d is %s\n", pool->label, i, pool->spot.zones[i].name);
    if (owned->nodes)
        printf("#   %s: %d owned for %s, which is %s/h in depreciation and capital, used or not\n",
               pool->label, owned->nodes, fc_show_money(arena, owned->nodes * owned->price),
               fc_show_money(arena, fc_depreciation_rate(owned) + fc_capital_rate(owned)));
}

void fc_describe_purchases(struct fc_arena *arena, const struct fc_scenario *scenario,
                           const struct fc_strategy *strategy)
{
    FC_EACH_POOL (at, strategy) {
        const struct fc_job_plan *plan = strategy->deployments[at.deployment].job;
        describe_pool(arena, at.pool);
        if (plan)
            describe_job(arena, &scenario->workloads[plan->workload], plan, at.pool);
    }
    for (const struct fc_commitment *each = strategy->commitments;
         each < strategy->commitments + strategy->commitment_count; each++) {
        printf("#   %s", fc_commitment_kinds[each->kind]);
        if (each->term)
            printf(", %s/h for %s, %s in all", fc_show_money(arena, fc_commitment_rate(each)),
                   fc_format_duration(each->term).text,
                   fc_show_money(arena, fc_commitment_obligation(each, scenario->duration)));
        fputs(", covers", stdout);
        FC_EACH_POOL (at, strategy)
            if (each->covers[at.index])
                printf(" %s", at.pool->label);
        putchar('\n');
    }
}
