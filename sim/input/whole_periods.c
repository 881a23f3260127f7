#include "sim/input/whole_periods.h"

#include <math.h>

#include "sim/input/text/units.h"

/* Beyond so many weeks, what is left of another cannot move the mean by more than the tolerance. */
enum { WEEKS_ENOUGH = 20 };
static const double tolerance = 1.0 / WEEKS_ENOUGH;

static int64_t jobs_before(const struct fc_job *job, fc_time end)
{
    return end > job->at ? fc_ceil_div(end - job->at, job->every) : 0;
}

static void weigh_jobs(struct fc_scenario_reader *in, const struct fc_workload *workload, fc_time measured)
{
    const struct fc_job *job = &workload->job;
    int64_t until_end = jobs_before(job, in->scenario->duration),
            released = until_end - jobs_before(job, in->scenario->burn_in);
    double usual = (double)measured / (double)job->every, excess = (double)released / usual - 1;
    if (until_end && fabs(excess) > tolerance)
        FC_WARN(in->reader,
                "workload %s has %lld job%s in the %s measured, against %.3g on average, so the monthly cost "
                "counts %.0f%% too %s; measure whole periods of %s",
                workload->name, (long long)released, released == 1 ? "" : "s",
                fc_format_duration(measured).text, usual, 100 * fabs(excess), excess > 0 ? "many" : "few",
                fc_format_duration(job->every).text);
}

static void weigh_requests(struct fc_scenario_reader *in, const struct fc_workload *workload,
                           fc_time measured)
{
    const struct fc_traffic *traffic = &workload->traffic;
    fc_time burn_in = in->scenario->burn_in, weeks = measured - measured % FC_WEEK;
    if (weeks == measured || measured > WEEKS_ENOUGH * FC_WEEK || traffic->requests)
        return;
    double before = fc_traffic_expected(traffic, burn_in),
           in_all = fc_traffic_expected(traffic, burn_in + measured) - before,
           in_weeks = fc_traffic_expected(traffic, burn_in + weeks) - before,
           excess = in_all / in_weeks * (double)weeks / (double)measured - 1;
    if (in_weeks > 0 && fabs(excess) > tolerance)
        FC_WARN(in->reader,
                "workload %s is %.0f%% %s over the %s measured than over the first %s, and the monthly cost "
                "follows it; measure whole weeks",
                workload->name, 100 * fabs(excess), excess > 0 ? "busier" : "quieter",
                fc_format_duration(measured).text, fc_format_duration(weeks).text);
}

void fc_warn_of_broken_periods(struct fc_scenario_reader *in)
{
    const struct fc_scenario *scenario = in->scenario;
    fc_time measured = scenario->duration - scenario->burn_in;
    /* A monthly cost from less than a week is marked wherever it is shown. */
    for (int i = 0; i < scenario->workload_count && measured >= FC_WEEK; i++) {
        const struct fc_workload *workload = &scenario->workloads[i];
        if (workload->kind == FC_INTERACTIVE)
            weigh_requests(in, workload, measured);
        else if (workload->job.every)
            weigh_jobs(in, workload, measured);
    }
}
