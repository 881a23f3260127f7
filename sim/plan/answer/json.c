#include <stdio.h>

#include "sim/output/text/json.h"
#include "sim/plan/answer/answer.h"

static void write_figures(struct fc_json *json, const struct fc_strategy_row *row)
{
    fc_json_text(json, "name", row->name);
    fc_json_number(json, "monthly_cost", row->monthly_cost);
    fc_json_number(json, "monthly_cost_error", row->cost_error);
    fc_json_number(json, "holds", row->holds);
    fc_json_number(json, "attainment", row->attainment);
    fc_json_number(json, "target", row->target);
    fc_json_number(json, "ttft_p99", row->ttft_p99);
    fc_json_number(json, "tpot_p99", row->tpot_p99);
}

static void write_row(struct fc_json *json, const char *key, const struct fc_strategy_row *row,
                      bool with_remark)
{
    if (!row->name) {
        fc_json_text(json, key, NULL);
        return;
    }
    fc_json_open(json, key, '{');
    write_figures(json, row);
    if (with_remark)
        fc_json_text(json, "remark", row->remark);
    fc_json_close(json, '}');
}

static void write_check(struct fc_json *json, const struct fc_finalist_row *finalist)
{
    if (finalist->checked_hours == 0) {
        fc_json_text(json, "exact_check", NULL);
        return;
    }
    fc_json_open(json, "exact_check", '{');
    fc_json_number(json, "hours", finalist->checked_hours);
    fc_json_number(json, "exact_breach_share", finalist->exact_breach_share);
    fc_json_number(json, "flow_breach_share", finalist->flow_breach_share);
    fc_json_number(json, "cost_ratio", finalist->exact_cost_ratio);
    fc_json_close(json, '}');
}

static void write_finalist(struct fc_json *json, const struct fc_finalist_row *finalist)
{
    fc_json_open(json, NULL, '{');
    write_figures(json, &finalist->row);
    fc_json_text(json, "description", finalist->description);
    fc_json_open(json, "monthly_cost_range", '{');
    fc_json_number(json, "p10", finalist->cost_range.p10);
    fc_json_number(json, "p50", finalist->cost_range.p50);
    fc_json_number(json, "p90", finalist->cost_range.p90);
    fc_json_close(json, '}');
    fc_write_range(json, "horizon_cost", finalist->horizon_cost);
    fc_json_number(json, "obligation", finalist->obligation);
    fc_json_number(json, "unused_fees", finalist->unused_fees);
    fc_json_number(json, "holds_bound", finalist->holds_bound);
    fc_json_number(json, "attainment_bound", finalist->attainment_bound);
    fc_json_number(json, "attainment_p5", finalist->poor_attainment);
    fc_json_number(json, "replications", finalist->row.runs);
    fc_json_text(json, "engine", finalist->is_exact ? "exact" : "flow");
    write_check(json, finalist);
    fc_json_bool(json, "confirmed", finalist->is_confirmed);
    fc_json_text(json, "remark", finalist->row.remark);
    fc_json_number(json, "chance_cheaper", finalist->chance_cheaper);
    fc_json_number(json, "worst_regret", finalist->worst_regret);
    fc_json_text(json, "worst_case", finalist->worst_case);
    fc_json_close(json, '}');
}

static void write_comparisons(struct fc_json *json, const struct fc_answer *answer)
{
    fc_json_open(json, "near_misses", '[');
    FC_EACH_ROW (row, answer->near_misses)
        write_row(json, NULL, row, true);
    fc_json_close(json, ']');
    fc_json_open(json, "considered", '[');
    FC_EACH_ROW (each, answer->considered) {
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "instance", each->instance);
        write_row(json, "best", &each->best, false);
        fc_json_text(json, "remark", each->best.remark);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
    write_row(json, "always_on", &answer->always_on, false);
    write_row(json, "today", &answer->today, false);
    fc_json_number(json, "saving_on_today", answer->today.name ? answer->saving_on_today : NAN);
    write_row(json, "oracle", &answer->oracle, false);
    fc_json_open(json, "frontier", '[');
    FC_EACH_ROW (row, answer->frontier)
        write_row(json, NULL, row, false);
    fc_json_close(json, ']');
    fc_json_open(json, "other_targets", '[');
    FC_EACH_ROW (other, answer->other_targets) {
        fc_json_open(json, NULL, '{');
        fc_json_number(json, "target", other->target);
        write_row(json, "cheapest", &other->cheapest, false);
        fc_json_bool(json, "at_least", other->is_least);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
}

static void write_stress(struct fc_json *json, const struct fc_answer *answer,
                         const struct fc_stress_row *stress)
{
    fc_json_open(json, NULL, '{');
    fc_json_text(json, "condition", stress->condition);
    fc_json_open(json, "finalists", '[');
    for (int i = 0; i < answer->finalists.count; i++) {
        const struct fc_stress_result *result = &stress->finalists[i];
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "name", answer->finalists.items[i].row.name);
        fc_json_number(json, "holds", result->holds);
        fc_json_number(json, "attainment", result->attainment);
        fc_json_bool(json, "meets_sla", result->meets_sla);
        fc_json_number(json, "monthly_cost", result->monthly_cost);
        fc_json_text(json, "resized_to", result->resized_to);
        fc_json_number(json, "resized_monthly_cost", result->resized_cost);
        fc_json_number(json, "regret", result->regret);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
    fc_json_close(json, '}');
}

static void write_tests(struct fc_json *json, const struct fc_answer *answer)
{
    fc_json_open(json, "stress", '[');
    FC_EACH_ROW (stress, answer->stresses)
        write_stress(json, answer, stress);
    fc_json_close(json, ']');
    fc_json_open(json, "break_evens", '[');
    FC_EACH_ROW (found, answer->break_evens) {
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "kind", found->kind);
        fc_json_text(json, "name", found->name);
        fc_json_number(json, "value", found->value);
        fc_json_text(json, "text", found->text);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
    fc_json_open(json, "backtest", '[');
    FC_EACH_ROW (week, answer->backtest) {
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "week", week->from);
        fc_json_text(json, "winner", week->winner);
        fc_json_bool(json, "held", week->held);
        fc_json_number(json, "attainment", week->attainment);
        fc_json_number(json, "monthly_cost", week->monthly_cost);
        fc_json_number(json, "premium", week->premium);
        fc_json_text(json, "engine", week->is_exact ? "exact" : "flow");
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
}

static void write_advice(struct fc_json *json, const struct fc_answer *answer)
{
    fc_json_open(json, "knowledge", '[');
    FC_EACH_ROW (worth, answer->knowledge) {
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "kind", worth->kind);
        fc_json_text(json, "text", worth->text);
        fc_json_number(json, "monthly_saving", worth->saving);
        fc_json_bool(json, "can_be_had", worth->can_be_had);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
    fc_json_open(json, "plan_again", '[');
    FC_EACH_ROW (trigger, answer->plan_again) {
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "kind", trigger->kind);
        fc_json_number(json, "factor", trigger->factor);
        fc_json_text(json, "text", trigger->text);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
    fc_json_notes(json, "risks", &answer->risks);
    fc_json_notes(json, "cautions", &answer->cautions);
    fc_json_text(json, "benchmark", answer->benchmark);
    fc_json_open(json, "settings", '[');
    for (const struct fc_recipe *recipe = answer->settings; recipe->deployment; recipe++) {
        fc_json_open(json, NULL, '{');
        fc_json_text(json, "deployment", recipe->deployment);
        fc_json_text(json, "router", recipe->router);
        fc_json_text(json, "vllm", recipe->vllm);
        fc_json_text(json, "autoscaler", recipe->autoscaler);
        fc_json_text(json, "relies_on", recipe->relies_on);
        fc_json_text(json, "file_name", recipe->file_name);
        fc_json_text(json, "file_text", recipe->file_text);
        fc_json_close(json, '}');
    }
    fc_json_close(json, ']');
}

const char *fc_format_answer(struct fc_arena *arena, const struct fc_answer *answer)
{
    char *text = NULL;
    size_t size;
    struct fc_json json = {.stream = fc_allocated(open_memstream(&text, &size))};
    fc_json_open(&json, NULL, '{');
    fc_json_bool(&json, "feasible", answer->finding == FC_FOUND);
    fc_json_text(&json, "winner", answer->finding == FC_FOUND ? answer->finalists.items->row.name : NULL);
    fc_json_bool(&json, "cannot_tell", answer->cannot_tell);
    fc_json_bool(&json, "futures", answer->is_sampled);
    fc_json_number(&json, "holds_in", answer->holds_in);
    fc_json_number(&json, "confidence", answer->confidence);
    fc_json_open(&json, "verdict", '[');
    for (const struct fc_statement *each = answer->verdict; each; each = each->next)
        fc_json_text(&json, NULL, each->text);
    fc_json_close(&json, ']');
    fc_json_open(&json, "topics", '[');
    for (const struct fc_statement *each = answer->verdict; each; each = each->next)
        fc_json_text(&json, NULL, each->topic);
    fc_json_close(&json, ']');
    int place = 0;
    for (const struct fc_statement *each = answer->verdict; each; each = each->next, place++)
        if (each->is_headline)
            fc_json_number(&json, "headline", place);
    fc_json_open(&json, "finalists", '[');
    FC_EACH_ROW (finalist, answer->finalists)
        write_finalist(&json, finalist);
    fc_json_close(&json, ']');
    fc_write_purchases(&json, answer);
    write_comparisons(&json, answer);
    write_tests(&json, answer);
    write_advice(&json, answer);
    fc_json_notes(&json, "not_searched", &answer->not_searched);
    fc_json_number(&json, "runs", (double)answer->runs);
    fc_json_bool(&json, "complete", answer->is_complete);
    fc_json_close(&json, '}');
    fclose(json.stream);
    return fc_arena_adopt(arena, text);
}
