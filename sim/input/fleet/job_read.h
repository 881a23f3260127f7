/* The readers of batch and training workloads and of their deployments, and their keys. */
#pragma once

#include "sim/input/sections.h"

/* job_read.c */
bool fc_is_job_node(const struct fc_node *workload);
/* `default_model` may be NULL. */
bool fc_read_job(struct fc_scenario_reader *in, struct fc_node *node, const struct fc_node *default_model,
                 struct fc_workload *workload);
/* Needs the scenario's duration. */
bool fc_check_job(struct fc_scenario_reader *in, const struct fc_node *node,
                  const struct fc_workload *workload);
/* Reads the keys that `node` has over what is in `checkpoints`. */
bool fc_read_checkpoints(struct fc_reader *reader, struct fc_node *node, struct fc_checkpoints *checkpoints);

/* job_cascade.c. Adds an entry for each job that none serves. */
void fc_add_job_deployments(struct fc_scenario_reader *in, struct fc_node *entries);
/* Sets `in->job`. For a job's deployment, the first swaps the settings that are for requests for stand-ins,
 * and the second takes those out of the resolved ones again. */
bool fc_prepare_job(struct fc_scenario_reader *in, const struct fc_node *entry, struct fc_node *settings);
void fc_drop_job_stand_ins(struct fc_scenario_reader *in, struct fc_node *resolved);
/* `stated` are the strategy's own keys, some of which only replicas that serve requests take. */
void fc_warn_if_none_serves(struct fc_scenario_reader *in, const struct fc_node *stated,
                            const struct fc_strategy *strategy);

/* job_plan_read.c. The first once the deployment is read, and the second once all of the strategy's are. */
bool fc_finish_job(struct fc_scenario_reader *in, struct fc_node *resolved, struct fc_deployment *deployment);
bool fc_link_jobs(struct fc_scenario_reader *in, const struct fc_node *deployments,
                  const struct fc_strategy *strategy);

extern const struct fc_param fc_job_params[], fc_batch_params[], fc_training_params[], fc_checkpoint_params[],
    fc_job_plan_params[];
