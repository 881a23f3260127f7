/* The readers of a workload's traffic, and their keys. */
#pragma once

#include "sim/input/traffic/trace_file.h"

/* The log or curve behind some traffic. */
struct fc_recording {
    fc_time date;                       /* of its time 0, or FC_NEVER */
    const struct fc_trace_facts *facts; /* NULL for synthetic traffic */
    fc_time step;                       /* of a curve */
    double mean_input, mean_output;     /* of a curve that counts tokens too; else 0 */
};

/* traffic_read.c. Reads the keys of a workload that fc_workload_params leaves to its caller. */
bool fc_read_traffic(struct fc_reader *reader, struct fc_node *workload, struct fc_traffic *traffic,
                     struct fc_recording *recording);

/* Sets the clock and what else needs the run's start and duration. */
bool fc_finish_traffic(struct fc_reader *reader, const struct fc_node *workload, fc_time start,
                       fc_time duration, bool is_sampled, struct fc_traffic *traffic);

/* Replications of a replayed trace may not differ as a reader of their spread would think. */
void fc_say_what_varies(struct fc_reader *reader, const char *name, const struct fc_traffic *traffic);

/* The key must be there exactly when it is `needed`; `subject` says what decides that. */
bool fc_check_presence(struct fc_reader *reader, const struct fc_node *map, const char *key, bool needed,
                       const char *subject);

/* arrivals_read.c */
bool fc_read_arrivals(struct fc_reader *reader, struct fc_node *node, struct fc_traffic *traffic,
                      struct fc_recording *recording);
bool fc_read_growth(struct fc_reader *reader, const struct fc_node *node, double *growth);
bool fc_place_spikes(struct fc_reader *reader, const struct fc_node *arrivals, struct fc_traffic *traffic);

/* prompts_read.c. Reads a workload's `shared_prefix` and `conversation`. */
bool fc_read_prompts(struct fc_reader *reader, struct fc_node *workload, struct fc_traffic *traffic);

/* trace.c. The last replaces each workload that has `trace.split_by` with its parts. */
bool fc_read_replay(struct fc_reader *reader, struct fc_node *node, const char *name,
                    struct fc_traffic *traffic, struct fc_recording *recording);
bool fc_read_length_pairs(struct fc_reader *reader, struct fc_node *node, struct fc_traffic *traffic);
bool fc_read_sessions(struct fc_reader *reader, struct fc_node *node, struct fc_traffic *traffic);
bool fc_split_workloads(struct fc_reader *reader, struct fc_node *workloads);

/* curve_read.c */
bool fc_read_curve(struct fc_reader *reader, struct fc_node *node, struct fc_traffic *traffic,
                   struct fc_recording *recording);

/* Whether the file holds rates or totals over time, and not single requests. `guessed` is set when no column
 * says so by its name. */
bool fc_detect_curve(struct fc_reader *reader, const struct fc_trace_file *file, bool *is_curve,
                     bool *guessed);

extern const struct fc_param fc_shared_prefix_params[], fc_conversation_params[], fc_trace_params[],
    fc_lengths_params[], fc_curve_params[];
