#include "sim/export/recipe.h"

#include <string.h>

#include "sim/export/parts.h"
#include "sim/input/plan/choice.h"

/* One for each pool that differs from those before it. NULL without a model. */
static const char *serve_commands(struct fc_arena *arena, const struct fc_export *self)
{
    const struct fc_pool *pool = self->deployment->pools;
    const char *text = "";
    if (!pool->hardware.sharding.model)
        return NULL;
    for (; pool < self->deployment->pools + self->deployment->pool_count; pool++) {
        const char *command = fc_pool_command(arena, self, pool, false);
        if (!strstr(text, command))
            text = text[0] ? TEXT("%s# in pool %s\n%s", text, fc_plain_name(arena, pool->name), command)
                           : command;
    }
    return text;
}

/* NULL when there are none. */
static const char *joined(struct fc_arena *arena, struct fc_notes notes, const char *between,
                          const char *before_last)
{
    const char *text = NULL;
    for (const struct fc_note *note = notes.first; note; note = note->next)
        text = text ? TEXT("%s%s%s", text, note->next ? between : before_last, note->text) : note->text;
    return text;
}

static const char *describe_router(struct fc_arena *arena, const struct fc_node *node)
{
    const struct fc_node *router = fc_node_get(node, "router");
    const char *factor = fc_node_text(router, "load_factor");
    return TEXT("%s%s%s", fc_node_text(router, "policy"), factor ? ", with a load factor of " : "",
                factor ? factor : "");
}

static const char *unique_name(struct fc_arena *arena, const char *given, struct fc_notes *taken)
{
    const char *base = fc_object_name(arena, given), *name = base;
    int number = 1;
    for (const struct fc_note *note = taken->first; note;) {
        bool same = strcmp(note->text, name) == 0;
        name = same ? TEXT("%s-%d", base, ++number) : name;
        note = same ? taken->first : note->next;
    }
    fc_notes_add(taken, arena, "%s", name);
    return name;
}

static void add_file(struct fc_arena *arena, const struct fc_export *self, struct fc_notes comments,
                     struct fc_recipe *recipe)
{
    const char *settings = fc_provider_settings(arena, self);
    recipe->file_name = TEXT("%s.%s", self->name, settings ? "txt" : "yaml");
    recipe->file_text =
        TEXT(FC_DEPLOY_HEADING ". The plan's router is %s.\n%s%s%s", recipe->router,
             settings ? ""
                      : "# It starts a new fleet, on the image that it names. Retire any old one once "
                        "traffic has moved.\n"
                        "# Its engine flags are those that were simulated, and may differ from yours. Keep "
                        "them, and\n# add any others, such as a parser for tool calls.\n",
             comments.first
                 ? TEXT("# Its figures also rest on these keys of the winner, which are yours to set up:\n%s",
                        joined(arena, comments, "", ""))
                 : "",
             settings ? settings : fc_kubernetes_objects(arena, self));
}

const struct fc_recipe *fc_recipes_for(struct fc_arena *arena, const struct fc_scenario *scenario)
{
    const struct fc_deployment *deployment = scenario->strategies->deployments;
    struct fc_recipe *recipes =
                         FC_NEW(arena, struct fc_recipe, (size_t)scenario->strategies->deployment_count + 1),
                     *next = recipes;
    struct fc_notes names = {0};
    for (const struct fc_node *node = fc_node_get(fc_only_strategy(scenario->resolved), "deployments")->first;
         node; node = node->next, deployment++) {
        if (deployment->api || deployment->job)
            continue;
        struct fc_export self = {deployment, node, fc_node_get(node, "scaling"),
                                 unique_name(arena, deployment->name, &names),
                                 fc_served_by(scenario, deployment)};
        struct fc_remainder remainder = fc_remainder_of(arena, scenario, &self);
        *next = (struct fc_recipe){TEXT("%s", deployment->name),
                                   describe_router(arena, node),
                                   serve_commands(arena, &self),
                                   fc_autoscaler_text(arena, &self),
                                   joined(arena, remainder.keys, ", ", ", "),
                                   .left_out = remainder.words};
        add_file(arena, &self, remainder.comments, next++);
    }
    return recipes;
}

const char *fc_left_to_set_up(struct fc_arena *arena, const struct fc_recipe *recipes)
{
    struct fc_notes all = {0};
    for (; recipes->deployment; recipes++)
        for (const struct fc_note *note = recipes->left_out.first; note; note = note->next)
            fc_notes_add(&all, arena, "%s", note->text);
    return joined(arena, all, ", ", " and ");
}
