/* Packs replicas of any size on shared nodes, and swaps idle ones out for those that have requests. */
#include "sim/engine/sharing.h"

enum { NO_ROOM = -1 };

static int parts_of(const struct fc_replica *replica)
{
    return replica->evicted ? 0 : replica->pool->spec->replica_parts;
}

static int parts_on_gpu(const struct fc_live_node *node, int gpu)
{
    int parts = 0;
    FC_EACH_LINK (link, &node->replicas)
        if (parts_of(FC_REPLICA(link)) < FC_GPU_PARTS && FC_REPLICA(link)->gpu == gpu)
            parts += parts_of(FC_REPLICA(link));
    return parts;
}

/* A fraction stays on one GPU, the fullest that it fits; which GPUs a larger replica has does not matter. */
static int gpu_for(const struct fc_live_node *node, int parts)
{
    int gpus = node->pool->spec->hardware.instance.gpus, free_gpus = gpus, best = NO_ROOM, fullest = -1;
    FC_EACH_LINK (link, &node->replicas)
        free_gpus -= parts_of(FC_REPLICA(link)) / FC_GPU_PARTS;
    for (int gpu = 0; gpu < gpus; gpu++) {
        int used = parts_on_gpu(node, gpu);
        free_gpus -= used > 0;
        if (used + FC_MIN(parts, FC_GPU_PARTS) <= FC_GPU_PARTS && used > fullest) {
            best = gpu;
            fullest = used;
        }
    }
    return !node->doomed && (fullest > 0 || free_gpus * FC_GPU_PARTS >= parts) ? best : NO_ROOM;
}

void fc_seat_replica(struct fc_replica *replica)
{
    replica->gpu = gpu_for(replica->node, replica->pool->spec->replica_parts);
}

static struct fc_live_node *rent_shared_node(struct fc_run *run, struct fc_live_pool *landlord)
{
    int most = landlord->spec->shared_nodes.max;
    return most && landlord->counts[FC_NODES] >= most ? NULL : fc_rent_node(run, landlord);
}

struct fc_live_node *fc_find_shared_node(struct fc_run *run, struct fc_live_pool *pool)
{
    struct fc_live_node *best = NULL;
    FC_EACH_LINK (link, &pool->landlord->nodes) {
        struct fc_live_node *node = FC_NODE(link);
        if ((!best || node->parts_taken > best->parts_taken ||
             (node->parts_taken == best->parts_taken && node->stage > best->stage)) &&
            gpu_for(node, pool->spec->replica_parts) != NO_ROOM)
            best = node;
    }
    return best ? best : rent_shared_node(run, pool->landlord);
}

void fc_open_tenancies(struct fc_live_node *node)
{
    int count = node->pool->spec->tenant_count;
    node->tenancies = fc_alloc((size_t)count, sizeof *node->tenancies);
    fc_share_node_time(node->pool->deployment->run, node->pool->group);
    for (int i = 0; i < count; i++)
        node->tenancies[i] = (struct fc_tenancy){.weights_cached_at = node->weights_cached_at,
                                                 .share_ns_before = node->pool->group->share_ns[i],
                                                 .share_ns_unbilled = node->pool->group->share_ns[i]};
}

static bool lacks_replicas(const struct fc_live_deployment *deployment)
{
    return fc_deployment_count(deployment, FC_REPLICAS_READY) +
               fc_deployment_count(deployment, FC_REPLICAS_STARTING) -
               fc_deployment_count(deployment, FC_RELIEVING) <
           deployment->wanted;
}

/* It has more requests queued than its starting replicas will take. */
static bool may_evict(const struct fc_live_pool *pool)
{
    const struct fc_live_deployment *deployment = pool->deployment;
    return pool->spec->shared_nodes.swap && !pool->barred && lacks_replicas(deployment) &&
           fc_active_replicas(pool->counts) < pool->spec->max &&
           deployment->queued >
               (int64_t)fc_deployment_count(deployment, FC_REPLICAS_STARTING) * pool->spec->max_concurrency;
}

/* Marks the longest idle of other pools' replicas until there is room. Returns when the last of them was last
 * used, or FC_NEVER when that makes no room. */
static fc_time mark_victims(struct fc_live_node *node, const struct fc_live_pool *pool)
{
    fc_time last_used = 0;
    while (gpu_for(node, pool->spec->replica_parts) == NO_ROOM) {
        struct fc_replica *victim = NULL;
        FC_EACH_LINK (link, &node->replicas) {
            struct fc_replica *replica = FC_REPLICA(link);
            if (replica->pool != pool && !replica->evicted && replica->state != FC_STARTING &&
                !replica->outstanding && (!victim || replica->idle_since < victim->idle_since))
                victim = replica;
        }
        if (!victim)
            return FC_NEVER;
        victim->evicted = true;
        last_used = victim->idle_since;
    }
    /* A small one that went early may not have been in the way. */
    FC_EACH_LINK (link, &node->replicas) {
        if (FC_REPLICA(link)->evicted) {
            FC_REPLICA(link)->evicted = false;
            FC_REPLICA(link)->evicted = gpu_for(node, pool->spec->replica_parts) == NO_ROOM;
        }
    }
    return last_used;
}

/* NULL when evictions would make room on none. */
static struct fc_live_node *node_to_clear(const struct fc_live_pool *pool)
{
    struct fc_live_node *best = NULL;
    fc_time oldest = FC_NEVER;
    FC_EACH_LINK (item, &pool->landlord->nodes) {
        fc_time last_used = mark_victims(FC_NODE(item), pool);
        if (last_used < oldest) {
            oldest = last_used;
            best = FC_NODE(item);
        }
        FC_EACH_LINK (link, &FC_NODE(item)->replicas)
            FC_REPLICA(link)->evicted = false;
    }
    return best;
}

bool fc_could_swap_in(const struct fc_live_deployment *deployment)
{
    for (const struct fc_live_pool *pool = deployment->pools;
         pool < deployment->pools + deployment->spec->pool_count; pool++)
        if (pool->spec->shared_nodes.swap && !pool->barred && pool->spec->max && node_to_clear(pool))
            return true;
    return false;
}

static bool make_room(struct fc_run *run, struct fc_live_pool *pool)
{
    struct fc_live_node *best = node_to_clear(pool);
    if (!best)
        return false;
    bool evicted = false;
    mark_victims(best, pool);
    FC_EACH_LINK (link, &best->replicas) {
        if (FC_REPLICA(link)->evicted) {
            evicted = true;
            FC_REPLICA(link)->pool->usage->amounts[FC_SWAPS]++;
            fc_remove_replica(run, FC_REPLICA(link));
        }
    }
    return evicted;
}

static int64_t oldest_request(const struct fc_run *run, const struct fc_live_deployment *deployment)
{
    int64_t oldest = INT64_MAX;
    for (int level = 0; level < run->scenario->workload_count; level++)
        if (deployment->queues[level].first)
            oldest = FC_MIN(oldest, FC_REQUEST(deployment->queues[level].first)->sequence.serial);
    return oldest;
}

/* Those with the oldest requests go first. One that finds no room does not hold up a smaller one. */
static void swap_in(struct fc_run *run, struct fc_node_group *group)
{
    group->someone_waits = false;
    for (int64_t after = -1;;) {
        struct fc_live_pool *next = NULL;
        int64_t oldest = INT64_MAX;
        for (int i = 0; i < group->count; i++) {
            int64_t serial =
                may_evict(group->tenants[i]) ? oldest_request(run, group->tenants[i]->deployment) : -1;
            if (serial > after && serial < oldest) {
                oldest = serial;
                next = group->tenants[i];
            }
        }
        if (!next)
            return;
        after = oldest;
        do
            fc_reconcile(run, next->deployment);
        while (may_evict(next) && make_room(run, next));
        group->someone_waits |= may_evict(next);
    }
}

static void match_spare_nodes(struct fc_run *run, struct fc_live_pool *landlord)
{
    int spare = -landlord->spec->shared_nodes.min;
    FC_EACH_LINK (link, &landlord->nodes)
        spare += !FC_NODE(link)->doomed;
    for (struct fc_link *link = landlord->nodes.last, *previous; link; link = previous) {
        struct fc_live_node *node = FC_NODE(link);
        previous = link->previous;
        if (!node->replicas.first && (node->doomed || spare > 0)) {
            spare -= !node->doomed;
            fc_release_node(run, node);
        }
    }
    for (struct fc_live_node *node; spare < 0 && (node = rent_shared_node(run, landlord)); spare++)
        fc_recount_node(run, node);
}

static void report_full(struct fc_run *run, struct fc_live_pool *pool)
{
    const struct fc_shared_nodes *limits = &pool->spec->shared_nodes;
    struct fc_live_deployment *deployment = pool->deployment;
    if (limits->swap || !limits->max || pool->landlord->counts[FC_NODES] < limits->max || pool->barred ||
        !lacks_replicas(deployment) || deployment->reported_pool_max)
        return;
    deployment->reported_pool_max = true;
    fc_notes_add(
        &run->result->notes, &run->result->arena,
        "%s: deployment %s wanted more replicas than shared_nodes.max has room for; raise it, or set `swap`",
        run->strategy->name, deployment->spec->name);
}

static void tend(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_node_group *group = FC_OWNER(timer, struct fc_node_group, timer);
    run->tending_group = true;
    swap_in(run, group);
    for (int i = 0; i < group->count; i++)
        if (lacks_replicas(group->tenants[i]->deployment) ||
            group->tenants[i]->deployment->spec->resize.surge)
            fc_reconcile(run, group->tenants[i]->deployment);
    for (int i = 0; i < group->count; i++)
        report_full(run, group->tenants[i]);
    match_spare_nodes(run, group->tenants[0]);
    run->tending_group = false;
}

void fc_tend_group(struct fc_run *run, struct fc_node_group *group)
{
    if (run->placing_initial)
        match_spare_nodes(run, group->tenants[0]);
    else if (!run->tending_group && !group->timer.place)
        fc_set_timer(run, &group->timer, run->now);
}

void fc_consider_swap(struct fc_run *run, struct fc_live_deployment *deployment)
{
    for (struct fc_live_pool *pool = deployment->pools;
         pool < deployment->pools + deployment->spec->pool_count; pool++)
        if (pool->group && (deployment->queued - 1) % pool->spec->max_concurrency == 0 && may_evict(pool))
            fc_tend_group(run, pool->group);
}

void fc_join_group(struct fc_run *run, struct fc_live_pool *pool)
{
    const struct fc_pool *spec = pool->spec;
    pool->landlord = spec->landlord ? run->pools : pool;
    if (!spec->landlord)
        return;
    while (pool->landlord->spec != spec->landlord)
        pool->landlord++;
    if (pool == pool->landlord) {
        pool->group = FC_NEW(&run->arena, struct fc_node_group, 1);
        pool->group->tenants = FC_NEW(&run->arena, struct fc_live_pool *, (size_t)spec->tenant_count);
        pool->group->share_ns = FC_NEW(&run->arena, double, (size_t)spec->tenant_count);
        pool->group->timer =
            (struct fc_timer){.fire = tend, .late_rank = 1 + run->strategy->deployment_count + pool->index};
    }
    pool->group = pool->landlord->group;
    pool->group->tenants[pool->group->count++] = pool;
    pool->deployment->swaps |= spec->shared_nodes.swap;
}
