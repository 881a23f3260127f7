/* Runs a scenario with an autoscaler of its own, which keeps capacity for a slowly fading peak of traffic.
 *
 *     cc headroom.c $(pkg-config --cflags --libs fleetcast) -lm -o headroom
 *     ./headroom headroom.yaml results.h5
 */
#include <fleetcast.h>
#include <math.h>
#include <stdio.h>

enum { RATE_PER_REPLICA, HALF_LIFE };

static const struct fc_scaler_setting settings[] = {
    [RATE_PER_REPLICA] = {"rate_per_replica", FC_SETTING_RATE, NULL, "The traffic that one replica can take"},
    [HALF_LIFE] = {"half_life", FC_SETTING_DURATION, "30m", "How long a peak takes to fade by half"},
    {0},
};

static int decide(const struct fc_scaler_input *input, void *state)
{
    double *peak = state;
    *peak = fmax(input->arrival_rate, *peak * exp2(-input->period / input->settings[HALF_LIFE]));
    return (int)fmin(ceil(*peak / input->settings[RATE_PER_REPLICA]), input->max);
}

static const struct fc_custom_scaler headroom = {"headroom", settings, sizeof(double), decide};

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s SCENARIO RESULTS\n", argv[0]);
        return FC_BAD_INPUT;
    }
    struct fc_error error;
    const struct fc_custom_scaler *const scalers[] = {&headroom, NULL};
    struct fc_scenario *scenario =
        fc_scenario_load_with(argv[1], &(struct fc_load_options){.scalers = scalers}, &error);
    enum fc_status status =
        scenario ? fc_run_study(scenario, argv[2], &(struct fc_study_options){0}, &error) : FC_BAD_INPUT;
    fc_scenario_free(scenario);

    struct fc_comparison *comparison = status == FC_DONE ? fc_comparison_read(argv[2], &error) : NULL;
    if (!comparison) {
        fprintf(stderr, "%s\n", error.text);
        return status == FC_DONE ? FC_FAILED : (int)status;
    }
    for (int i = 0; i < fc_comparison_strategies(comparison); i++)
        printf("%-10s cost %6.2f  attainment %.4f%s\n", fc_comparison_name(comparison, i),
               fc_comparison_value(comparison, i, "cost"), fc_comparison_value(comparison, i, "attainment"),
               i == fc_comparison_cheapest(comparison) ? "  cheapest that meets the SLA" : "");
    fc_comparison_free(comparison);
    return FC_DONE;
}
