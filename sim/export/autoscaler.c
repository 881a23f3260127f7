/* A scaling policy as a KEDA ScaledObject, or failing that as commands or its own keys. */
#include "sim/export/parts.h"

#include <stdlib.h>

#include "models/scaling/schedule.h"
#include "sim/input/text/bind.h"
#include "sim/input/text/yaml.h"

static bool open_plain_week(struct fc_scaler_setup *setup, const char *zone, struct fc_clock *clock)
{
    (void)setup;
    (void)zone;
    *clock = (struct fc_clock){.start = 4 * FC_DAY}; /* the first Monday of 1970 */
    return true;
}

static int replicas_at(const struct fc_steps *week, fc_time at, int least)
{
    fc_time until;
    int replicas = fc_steps_at(week, (at + FC_WEEK) % FC_WEEK, &until);
    return FC_MAX(replicas, least);
}

/* By the wall clock, from Monday at midnight. */
static struct fc_steps week_of(struct fc_arena *arena, const struct fc_node *node, int max)
{
    struct fc_error error;
    struct fc_schedule schedule = {0};
    struct fc_steps week = {0};
    struct fc_node *keys = fc_node_new(arena, FC_MAP, FC_NOWHERE);
    fc_node_append(keys, fc_node_copy(arena, fc_node_get(node, "windows")));
    fc_bind(&(struct fc_reader){.arena = arena, .error = &error}, keys, fc_schedule_params, &schedule);
    fc_schedule_compile(
        &schedule, max,
        &(struct fc_scaler_setup){.arena = arena, .horizon = FC_WEEK, .open_clock = open_plain_week}, &week);
    return week;
}

static bool spans_nodes(const struct fc_export *self)
{
    return self->deployment->pools->nodes_per_replica > 1;
}

static const char *scale_command(struct fc_arena *arena, const struct fc_export *self, int replicas)
{
    return TEXT("kubectl scale %s/%s --replicas=%d", spans_nodes(self) ? "leaderworkerset" : "deployment",
                self->name, replicas);
}

/* A line for each change in the week. */
static const char *crontab(struct fc_arena *arena, const struct fc_export *self)
{
    const struct fc_scaling *scaling = &self->deployment->scaling;
    struct fc_steps week = week_of(arena, self->scaling, scaling->max);
    const char *text = "";
    const char *heading =
        TEXT("# crontab; where cron ignores CRON_TZ, as on Debian and Ubuntu, the host must "
             "keep this zone\nCRON_TZ=%s\n",
             fc_node_text(self->scaling, "timezone"));
    for (fc_time time = 0; time < FC_DAY; time += FC_MINUTE) {
        int counts[7];
        for (int day = 0; day < 7; day++) {
            int replicas = replicas_at(&week, day * FC_DAY + time, scaling->min);
            counts[day] =
                replicas == replicas_at(&week, day * FC_DAY + time - FC_MINUTE, scaling->min) ? -1 : replicas;
        }
        for (int first = 0; first < 7; first++) {
            int replicas = counts[first], matches = 0;
            const char *days = "";
            for (int day = first; day < 7 && replicas >= 0; day++) {
                if (counts[day] == replicas) {
                    days = TEXT("%s%s%d", days, matches++ ? "," : "", (day + 1) % 7);
                    counts[day] = -1;
                }
            }
            if (matches)
                text = TEXT("%s%d %d * * %s %s\n", text, (int)(time % FC_HOUR / FC_MINUTE),
                            (int)(time / FC_HOUR), matches == 7 ? "*" : days,
                            scale_command(arena, self, replicas));
        }
    }
    return text[0] ? TEXT("%s%s", heading, text)
                   : TEXT("# at all hours\n%s\n",
                          scale_command(arena, self, replicas_at(&week, 0, scaling->min)));
}

static const char *cron_trigger(struct fc_arena *arena, const char *zone, const char *start, const char *end,
                                const char *replicas)
{
    return TEXT("    - type: cron\n      metadata: {timezone: \"%s\", start: \"%s\", end: \"%s\", "
                "desiredReplicas: \"%s\"}\n",
                zone, start, end, replicas);
}

/* `days` has a bit for each day from Monday, and `time` counts from its midnight, into later days too. */
static const char *cron_time(struct fc_arena *arena, unsigned days, fc_time time)
{
    const char *list = "";
    for (int day = 0; day < 7; day++)
        if (days >> day & 1)
            list = TEXT("%s%s%d", list, list[0] ? "," : "", (int)((day + 1 + time / FC_DAY) % 7));
    return TEXT("%d %d * * %s", (int)(time % FC_HOUR / FC_MINUTE), (int)(time % FC_DAY / FC_HOUR),
                days == 0x7f ? "*" : list);
}

/* How long the count above `least` that begins at that moment lasts; 0 when none begins. */
static fc_time stretch_at(const struct fc_steps *week, fc_time at, int least)
{
    int replicas = replicas_at(week, at, least);
    fc_time length = 0;
    if (replicas > least && replicas != replicas_at(week, at - FC_MINUTE, least))
        while (replicas_at(week, at + length, least) == replicas)
            length += FC_MINUTE;
    return length;
}

/* The HPA keeps the highest count of its scale-down window, so for the fleet to fall when the schedule does,
 * each fall comes that much earlier. A rise is always asked for, if only for a minute. */
static struct fc_steps fall_early(struct fc_arena *arena, const struct fc_steps *week, fc_time window)
{
    struct fc_steps early = {0};
    for (fc_time at = 0; at < FC_WEEK; at += FC_MINUTE) {
        int replicas = replicas_at(week, at, 0);
        bool rises = replicas > replicas_at(week, at - FC_MINUTE, 0);
        for (fc_time ahead = FC_MINUTE; !rises && ahead <= window; ahead += FC_MINUTE) {
            int later = replicas_at(week, at + ahead, 0);
            replicas = FC_MIN(replicas, later);
        }
        fc_steps_add(&early, arena, at, replicas);
    }
    return early;
}

static fc_time scale_down_window(const struct fc_node *scaling)
{
    const char *stated = fc_node_text(fc_node_get(fc_node_get(scaling, "behavior"), "scaleDown"),
                                      "stabilizationWindowSeconds");
    double seconds = stated ? strtod(stated, NULL) : fc_key_seconds(scaling, "downscale_window");
    return (fc_time)fmin(seconds, 3600) * FC_SECOND;
}

/* One for each stretch of one count, shared by the days that have the same. Adds what the schedule holds at
 * all hours to `least`. */
static const char *schedule_triggers(struct fc_arena *arena, const struct fc_node *schedule, int max,
                                     fc_time window, int *least)
{
    struct fc_steps stated = week_of(arena, schedule, max), week = fall_early(arena, &stated, window);
    int lowest = max;
    for (fc_time at = 0; at < FC_WEEK; at += FC_MINUTE) {
        int replicas = replicas_at(&week, at, *least);
        lowest = FC_MIN(lowest, replicas);
    }
    *least = lowest;
    const char *text = "";
    for (fc_time time = 0; time < FC_DAY; time += FC_MINUTE) {
        unsigned done = 0;
        for (int first = 0; first < 7; first++) {
            fc_time length = done >> first & 1 ? 0 : stretch_at(&week, first * FC_DAY + time, lowest);
            if (!length)
                continue;
            int replicas = replicas_at(&week, first * FC_DAY + time, lowest);
            unsigned days = 0;
            for (int day = first; day < 7; day++)
                if (stretch_at(&week, day * FC_DAY + time, lowest) == length &&
                    replicas_at(&week, day * FC_DAY + time, lowest) == replicas)
                    days |= 1U << day;
            done |= days;
            text = TEXT("%s%s", text,
                        cron_trigger(arena, fc_node_text(schedule, "timezone"), cron_time(arena, days, time),
                                     cron_time(arena, days, time + length), TEXT("%d", replicas)));
        }
    }
    return text;
}

bool fc_is_plain_keda(const struct fc_node *scaling)
{
    return fc_key_is(scaling, "policy", "keda") && fc_key_is(scaling, "metric", "concurrency") &&
           fc_node_get(scaling, "target") && fc_key_is(scaling, "from_replicas", "false") &&
           fc_key_is(scaling, "idle_at_zero", "false") && fc_key_is(scaling, "activation_threshold", "0") &&
           !fc_node_get(scaling, "query") && !fc_node_get(scaling, "cron") &&
           !fc_node_get(scaling, "more_metrics") && !fc_key_is(scaling, "source", "value");
}

static const char *scaled_object(struct fc_arena *arena, const struct fc_export *self, int least,
                                 const char *timing, const char *behavior, const char *triggers)
{
    return TEXT("apiVersion: keda.sh/v1alpha1\nkind: ScaledObject\nmetadata: {name: \"%s\"}\nspec:\n"
                "  scaleTargetRef: {%sname: \"%s\"}\n  minReplicaCount: %d\n  maxReplicaCount: %d\n%s%s"
                "  triggers:\n%s",
                self->name,
                spans_nodes(self) ? "apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, " : "",
                self->name, least, self->deployment->scaling.max, timing,
                behavior ? TEXT("  advanced:\n    horizontalPodAutoscalerConfig:\n      behavior:\n%s",
                                fc_indent_lines(arena, 8, behavior))
                         : "",
                triggers);
}

/* A backend's sessions are the requests that HAProxy has sent on or still holds. An empty answer must be an
 * error, since KEDA would otherwise take a wrong address or label for no traffic. */
static const char *keda_object(struct fc_arena *arena, const struct fc_export *self)
{
    const struct fc_node *scaling = self->scaling, *behavior = fc_node_get(scaling, "behavior"),
                         *floor = fc_node_get(scaling, "floor");
    int least = self->deployment->scaling.min;
    const char *crons = floor ? schedule_triggers(arena, floor, self->deployment->scaling.max,
                                                  scale_down_window(scaling), &least)
                              : "";
    double grace = fc_key_seconds(scaling, "initial_cooldown_period");
    return scaled_object(arena, self, least,
                         TEXT("  pollingInterval: %.0f\n  cooldownPeriod: %.0f\n%s",
                              fc_key_seconds(scaling, "polling_interval"),
                              fc_key_seconds(scaling, "cooldown_period"),
                              grace > 0 ? TEXT("  initialCooldownPeriod: %.0f\n", grace) : ""),
                         behavior ? fc_yaml_format(arena, behavior) : NULL,
                         TEXT("    - type: prometheus\n      metadata:\n"
                              "        serverAddress: http://prometheus-operated.monitoring:9090  # yours\n"
                              "        query: sum(haproxy_backend_current_sessions{proxy=\"%s\"})\n"
                              "        threshold: \"%s\"\n        ignoreNullValues: \"false\"  # a silent "
                              "router is not an idle one\n%s",
                              self->name, fc_node_text(scaling, "target"), crons));
}

/* The HPA is told to take each step whole and at once. Its usual tolerance of 10% would hide a step of one
 * from ten replicas up; only then is `tolerance` set, as older clusters lack the field. */
static const char *schedule_object(struct fc_arena *arena, const struct fc_export *self)
{
    int least = self->deployment->scaling.min, max = self->deployment->scaling.max;
    const char *crons = schedule_triggers(arena, self->scaling, max, 0, &least);
    int peak = least;
    struct fc_steps week = week_of(arena, self->scaling, max);
    for (fc_time at = 0; at < FC_WEEK; at += FC_MINUTE)
        peak = replicas_at(&week, at, peak);
    const char *rules =
        TEXT("{stabilizationWindowSeconds: 0, %spolicies: [{type: Pods, value: %d, periodSeconds: 15}]}",
             peak >= 10 ? "tolerance: \"0\", " : "", peak);
    return crons[0] ? scaled_object(arena, self, least, "  pollingInterval: 5\n  cooldownPeriod: 0\n",
                                    TEXT("scaleUp: %s\nscaleDown: %s\n", rules, rules), crons)
                    : NULL;
}

static bool is_plain(const struct fc_export *self, const char *policy)
{
    return fc_key_is(self->scaling, "policy", policy) && !fc_node_get(self->scaling, "floor");
}

const char *fc_scaled_object(struct fc_arena *arena, const struct fc_export *self)
{
    return fc_is_plain_keda(self->scaling) ? keda_object(arena, self)
           : is_plain(self, "schedule")    ? schedule_object(arena, self)
                                           : NULL;
}

int fc_constant_replicas(struct fc_arena *arena, const struct fc_export *self)
{
    const struct fc_scaling *scaling = &self->deployment->scaling;
    int least = scaling->min;
    if (is_plain(self, "fixed"))
        return (int)strtol(fc_node_text(self->scaling, "replicas"), NULL, 10);
    return is_plain(self, "schedule") && !schedule_triggers(arena, self->scaling, scaling->max, 0, &least)[0]
               ? least
               : -1;
}

const char *fc_autoscaler_text(struct fc_arena *arena, const struct fc_export *self)
{
    if (fc_platform_of(self) != FC_ON_KUBERNETES)
        return fc_provider_scaling(arena, self);
    if (is_plain(self, "fixed"))
        return TEXT("%s\n", scale_command(arena, self, fc_constant_replicas(arena, self)));
    if (is_plain(self, "schedule"))
        return crontab(arena, self);
    if (fc_is_plain_keda(self->scaling))
        return keda_object(arena, self);
    return TEXT("# the %s policy's settings, in its platform's own terms\n%s",
                self->deployment->scaling.type->name, fc_yaml_format(arena, self->scaling));
}
