#include "sim/input/traffic/trace_file.h"

#include <stdlib.h>
#include <string.h>

#include "sim/input/text/yaml.h"
#include "sim/input/text/zone.h"

const char *const fc_time_unit_names[] = {"auto", "s", "ms", "us", "ns", "minutes", "hours", "days", NULL};
const char *const fc_date_order_names[] = {"auto", "day-first", "month-first", NULL};
const char *const fc_decimal_mark_names[] = {"auto", "point", "comma", NULL};

bool fc_skip_bad_row(struct fc_reader *reader, const struct fc_trace_file *file, struct fc_trace_facts *facts)
{
    if (!file->skip_bad_rows) {
        fc_error_add(reader->error, "\n  to leave out and count such rows, set `skip_bad_rows` to true");
        return false;
    }
    if (!facts->malformed++)
        facts->first_problem = fc_arena_printf(reader->arena, "%s", reader->error->text);
    return true;
}

void fc_note_read_as(struct fc_trace_facts *facts, struct fc_arena *arena, const char *role, const char *name)
{
    facts->read_as = facts->read_as ? facts->read_as : fc_node_new(arena, FC_MAP, FC_NOWHERE);
    const char *earlier = fc_node_text(facts->read_as, role);
    if (!earlier || strcmp(earlier, name) != 0)
        fc_node_printf(arena, facts->read_as, role, "%s%s%s", earlier ? earlier : "", earlier ? ", " : "",
                       name);
}

void fc_warn_of_bad_rows(struct fc_reader *reader, const char *name, const struct fc_trace_facts *facts)
{
    if (facts->malformed)
        FC_WARN(reader, "%s: %zu of %zu rows are malformed and skipped; the first is %s", name,
                facts->malformed, facts->rows, facts->first_problem);
}

struct fc_node *fc_bind_trace_file(struct fc_reader *reader, struct fc_node *node,
                                   const struct fc_param *params, struct fc_trace_file *file_first_in_target)
{
    struct fc_node *path = node->kind == FC_MAP ? fc_node_get(node, "file") : node;
    if (path) {
        if (!fc_expect(reader, path, FC_SCALAR))
            return NULL;
        file_first_in_target->at = path->at;
        file_first_in_target->path = fc_node_path(reader, path);
    }
    if (node->kind != FC_MAP) {
        node = fc_node_copy(reader->arena, node);
        fc_node_wrap(reader->arena, node, "file");
    }
    return fc_bind(reader, node, params, file_first_in_target) ? node : NULL;
}

const char *fc_settings_key(struct fc_arena *arena, const char *purpose, const struct fc_node *settings,
                            const char *const *ignored)
{
    struct fc_node *kept = fc_node_copy(arena, settings);
    for (; *ignored; ignored++)
        fc_node_take(kept, *ignored);
    /* YAML cannot hold every path. */
    return fc_arena_printf(arena, "%s %s\n%s", purpose, fc_node_text(settings, "file"),
                           fc_yaml_format(arena, kept));
}

static bool read_edge(struct fc_reader *reader, struct fc_node *node, const struct fc_trace_file *file,
                      const struct fc_trace_facts *facts, fc_time *edge)
{
    struct fc_moment moment;
    struct fc_clock clock;
    if (!node)
        return true;
    if (!fc_parse_moment(node->text, FC_ORDER_UNKNOWN, &moment))
        return fc_bind_value(reader, node, &(struct fc_param){.name = node->key, .kind = FC_PARAM_DURATION},
                             edge) ||
               FC_REJECT(reader, node,
                         "%s must be a time since the file's start, such as 2h, or a date such as "
                         "2026-01-05T09:00, got '%.80s'",
                         node->key, node->text);
    if (facts->date == FC_NEVER)
        return FC_REJECT(reader, node,
                         "the file's times are not dates; give `%s` as a time since its start, such as 2h",
                         node->key);
    if (llabs(moment.at - facts->date) > FC_LONGEST)
        return FC_REJECT(reader, node, "%s is decades from the file's start, %s", node->text,
                         fc_format_date(facts->date).text);
    if (!fc_zone_clock(reader, moment.zoned ? NULL : file->timezone, moment.at, FC_WEEK, &clock))
        return false;
    *edge = moment.at + fc_clock_time(&clock, moment.at, -FC_DAY) - facts->date;
    return true;
}

bool fc_read_window(struct fc_reader *reader, const struct fc_node *settings,
                    const struct fc_trace_file *file, const struct fc_trace_facts *facts,
                    struct fc_window *window, fc_time *date)
{
    struct fc_node *from = fc_node_get(settings, "from"), *to = fc_node_get(settings, "to");
    fc_time end = facts->length;
    if (!read_edge(reader, from, file, facts, &window->from) || !read_edge(reader, to, file, facts, &end))
        return false;
    if (window->from >= facts->length || end <= FC_MAX(window->from, 0))
        return FC_REJECT(reader, from ? from : to,
                         "`from` and `to` leave nothing of the file, which lasts %s%s%s",
                         fc_format_duration(facts->length).text, facts->date == FC_NEVER ? "" : " from ",
                         facts->date == FC_NEVER ? "" : fc_format_date(facts->date).text);
    window->length = end - window->from;
    *date = facts->date == FC_NEVER ? FC_NEVER : facts->date + window->from;
    return true;
}

void fc_warn_of_overhang(struct fc_reader *reader, const struct fc_trace_file *file,
                         const struct fc_trace_facts *facts, const struct fc_window *window, fc_time least)
{
    const fc_time overhangs[] = {-window->from, window->from + window->length - facts->length};
    for (int late = 0; late < 2; late++)
        if (overhangs[late] >= least)
            FC_WARN(reader, "%s: `%s` is %s %s, and that time counts as having no traffic", file->path,
                    late ? "to" : "from", fc_format_duration(overhangs[late] / FC_SECOND * FC_SECOND).text,
                    late ? "after the file ends" : "before the file begins");
}
