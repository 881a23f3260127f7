/* The monthly cost scales up the time measured, so that time should hold whole periods of the work. */
#pragma once

#include "sim/input/sections.h"

/* Needs the scenario's duration, and finished workloads. */
void fc_warn_of_broken_periods(struct fc_scenario_reader *in);
