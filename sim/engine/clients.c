#include "sim/engine/kv.h"

#include <math.h>
#include <string.h>

#include "models/workload/sessions.h"
#include "sim/engine/late_turns.h"

enum { REQUESTS_PER_SLAB = 256 };

/* The least pause after a request that failed. */
#define PAUSE_AFTER_FAILURE FC_SECOND

/* A client that waits: to retry `request`, or with none, to send its next one. */
struct fc_delay {
    struct fc_timer timer;
    struct fc_live_workload *workload;
    struct fc_request *request;
    struct fc_delay *next_free;
};

static struct fc_request *by_deadline(struct fc_link *link)
{
    return FC_OWNER(link, struct fc_request, deadline_link);
}

/* In a closed loop a session opens whenever a client has none. Without a `conversation`, it has one turn. */
static void schedule_arrival(struct fc_run *run, struct fc_live_workload *workload)
{
    const struct fc_traffic *traffic = &workload->spec->traffic;
    struct fc_source *source = &workload->source;
    if (FC_RARELY(traffic->process == FC_CLOSED)) {
        bool opens = workload->sessions_under_way < workload->clients_wanted && run->metering &&
                     (!traffic->requests || FC_MAX(source->sent, source->promised) < traffic->requests);
        source->next = opens ? run->now : fc_next_turn(source);
    }
    fc_tournament_set(&run->arrivals, workload->index, source->next);
}

static void free_client(struct fc_run *run, struct fc_live_workload *workload)
{
    workload->sessions_under_way--;
    schedule_arrival(run, workload);
}

static void watch_deadline(struct fc_run *run, struct fc_request *request)
{
    struct fc_live_workload *workload = &run->workloads[request->workload];
    struct fc_link *successor = NULL;
    /* Only a request that lost its replica is out of order, and it is among the oldest. */
    if (workload->deadlines.last && by_deadline(workload->deadlines.last)->sent > request->sent)
        for (successor = workload->deadlines.first; by_deadline(successor)->sent <= request->sent;)
            successor = successor->next;
    fc_list_insert(&workload->deadlines, &request->deadline_link, successor);
    fc_time deadline = request->sent + workload->spec->timeout;
    if (FC_RARELY(deadline < workload->timeout.at))
        fc_set_timer(run, &workload->timeout, FC_MAX(deadline, run->now));
}

static void unwatch_deadline(struct fc_run *run, struct fc_request *request)
{
    fc_list_remove(&run->workloads[request->workload].deadlines, &request->deadline_link);
}

static void resend(struct fc_run *run, struct fc_request *request, bool after_kill)
{
    struct fc_live_deployment *deployment =
        run->strategy->splitter->weighted
            ? fc_live(run, fc_entry_of(run->deployments[request->deployment].spec))
            : fc_choose_deployment(run, request);
    memset(request->sequence.hits, 0, sizeof request->sequence.hits);
    watch_deadline(run, request);
    fc_deployment_receive(run, deployment, request, after_kill);
}

static void end_delay(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_delay *delay = FC_OWNER(timer, struct fc_delay, timer);
    struct fc_request *request = delay->request;
    delay->next_free = run->free_delays;
    run->free_delays = delay;
    if (request) {
        request->sent = run->now;
        resend(run, request, false);
    } else {
        free_client(run, delay->workload);
    }
}

static void start_delay(struct fc_run *run, struct fc_live_workload *workload, struct fc_request *request,
                        fc_time wait)
{
    struct fc_delay *delay = run->free_delays ? run->free_delays : FC_NEW(&run->arena, struct fc_delay, 1);
    run->free_delays = delay->next_free;
    *delay = (struct fc_delay){.timer.fire = end_delay, .workload = workload, .request = request};
    fc_set_timer(run, &delay->timer, run->now + wait);
}

/* A session goes on after a failure too, so that failing takes no work off a fleet. */
static void end_turn(struct fc_run *run, const struct fc_request *request, enum fc_outcome outcome)
{
    struct fc_live_workload *workload = &run->workloads[request->workload];
    struct fc_session *session = request->turn.open;
    bool goes_on = session && session->next_due != FC_NEVER,
         is_closed = workload->spec->traffic.process == FC_CLOSED;
    fc_time pause = session && (goes_on || is_closed) ? session->pause : 0;
    pause = FC_MAX(pause, outcome == FC_COMPLETED ? 0 : PAUSE_AFTER_FAILURE);
    if (session) {
        fc_count_turn(run, request);
        session->answers++;
        session->waited += run->now - request->arrival;
        fc_session_resume(&workload->source, session, run->now + pause);
    }
    if (goes_on) {
        run->unfinished++;
        schedule_arrival(run, workload);
    } else if (is_closed && pause) {
        start_delay(run, workload, NULL, pause);
    } else if (is_closed) {
        free_client(run, workload);
    }
}

static inline void end_request(struct fc_run *run, struct fc_request *request, enum fc_outcome outcome,
                               enum fc_cause cause, enum fc_rejection rejection)
{
    struct fc_request_record record = {
        .serial = request->sequence.serial,
        .arrival = request->arrival,
        .first_token = outcome == FC_COMPLETED ? request->first_token : FC_NEVER,
        .finish = run->now,
        .session = request->turn.session,
        .turn = request->turn.index,
        .input = request->sequence.input,
        .output = request->sequence.output,
        .workload = request->workload,
        .deployment = run->deployments[request->deployment].reports_as,
        .replica = outcome == FC_COMPLETED && request->replica ? request->replica->index : -1,
        .retries = request->platform_retries + request->client_retries,
        .preemptions = request->sequence.preemptions,
        .outcome = outcome,
        .cause = cause,
        .rejection = rejection,
        .wait = request->sequence.scheduled - request->sent,
    };
    memcpy(record.hits, request->sequence.hits, sizeof record.hits);
    fc_request_ledger_end(&run->ledger, request->bin, &record);
    if (FC_RARELY(run->options->on_request))
        run->options->on_request(run->options->context, &record);

    if (FC_RARELY(request->turn.open || run->workloads[request->workload].spec->traffic.process == FC_CLOSED))
        end_turn(run, request, outcome);
    request->sequence.link.next = run->free_requests;
    run->free_requests = &request->sequence.link;
    run->unfinished--;
}

/* The client tries again, or the request ends. */
static void fail_attempt(struct fc_run *run, struct fc_request *request, enum fc_outcome outcome,
                         enum fc_cause cause, enum fc_rejection rejection)
{
    struct fc_live_workload *workload = &run->workloads[request->workload];
    const struct fc_client_retries *retries = &workload->spec->client_retries;
    if (!request->setback)
        request->setback = (uint8_t)cause;
    if (request->client_retries == retries->attempts) {
        end_request(run, request, outcome, outcome == FC_TIMED_OUT ? request->setback : cause, rejection);
        return;
    }
    double wait = (double)fc_backoff(retries->backoff, retries->max_backoff, ++request->client_retries);
    wait *= 1 - retries->jitter * fc_random_uniform(&workload->jitter);
    start_delay(run, workload, request, FC_MAX(fc_time_from_ns(wait), 1));
}

/* Blames the state that the deployment was in for at least half of the wait. */
static inline enum fc_cause cause_of_wait(const struct fc_run *run, const struct fc_request *request)
{
    const struct fc_live_deployment *deployment = &run->deployments[request->deployment];
    fc_time half = (FC_MIN(request->sequence.scheduled, run->now) - request->sent) / 2;
    fc_time loss = fc_stopwatch_read(&deployment->loss, run->now) - request->loss_clock;
    if (loss > half)
        return deployment->spec->prefiller && request->handover.loss > loss / 2 ? request->handover.loss_cause
                                                                                : deployment->loss_cause;
    if (fc_stopwatch_read(&deployment->cold, run->now) - request->cold_clock > half)
        return FC_CAUSE_COLD_START;
    return FC_CAUSE_QUEUEING;
}

/* Blames the larger part of the time up to `until`: waiting, or running. */
static enum fc_cause cause_of_delay(const struct fc_request *request, fc_time until)
{
    fc_time scheduled = FC_MIN(request->sequence.scheduled, until);
    return scheduled - request->sent >= until - scheduled ? request->wait_cause : FC_CAUSE_SLOW_BATCH;
}

static void time_out(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_live_workload *workload = FC_OWNER(timer, struct fc_live_workload, timeout);
    while (workload->deadlines.first) {
        struct fc_request *request = by_deadline(workload->deadlines.first);
        fc_time deadline = request->sent + workload->spec->timeout;
        if (deadline > run->now) {
            fc_set_timer(run, timer, deadline);
            return;
        }
        unwatch_deadline(run, request);
        request->wait_cause = (uint8_t)cause_of_wait(run, request);
        fc_deployment_withdraw(run, request);
        fail_attempt(run, request, FC_TIMED_OUT, cause_of_delay(request, run->now), FC_NOT_REJECTED);
    }
}

static struct fc_request *new_request(struct fc_run *run)
{
    if (FC_RARELY(!run->free_requests)) {
        struct fc_request *slab = FC_NEW(&run->arena, struct fc_request, REQUESTS_PER_SLAB);
        for (int i = 0; i + 1 < REQUESTS_PER_SLAB; i++)
            slab[i].sequence.link.next = &slab[i + 1].sequence.link;
        run->free_requests = &slab->sequence.link;
    }
    struct fc_request *request = FC_REQUEST(run->free_requests);
    run->free_requests = run->free_requests->next;
    return request;
}

/* It depends on the session, or else on the request's place in its workload, so all strategies face the same.
 */
static uint16_t adapter_of_arrival(const struct fc_live_workload *workload)
{
    const struct fc_source *source = &workload->source;
    if (!workload->spec->adapters.count)
        return 0;
    uint64_t identity = source->turn.session >= 0 ? (uint64_t)source->turn.session : ~(uint64_t)source->sent;
    return fc_pick_adapter(&workload->spec->adapters,
                           fc_hash(fc_hash_text(source->luck, "adapters"), identity));
}

void fc_request_arrives(struct fc_run *run, struct fc_live_workload *workload)
{
    struct fc_arrival arrival = fc_source_take(&workload->source);
    const struct fc_turn *turn = &workload->source.turn;
    workload->sessions_under_way += workload->spec->traffic.process == FC_CLOSED && turn->index <= 0;
    schedule_arrival(run, workload);

    struct fc_request *request = new_request(run);
    request->sequence.input = arrival.input;
    request->sequence.output = arrival.output;
    request->sequence.priority = workload->priority_level;
    request->sequence.preemptions = 0;
    if (FC_RARELY(run->reuses_kv)) {
        request->sequence.prefix = workload->source.prefix;
        request->sequence.prefix.adapter = adapter_of_arrival(workload);
        memset(request->sequence.hits, 0, sizeof request->sequence.hits);
    }
    request->turn = *turn;
    request->arrival = request->sent = run->now;
    request->sequence.serial = run->arrived++;
    request->workload = workload->index;
    request->bin =
        FC_RARELY(turn->open) ? fc_bin_of_turn(run, request) : fc_request_ledger_arrive(&run->ledger);
    request->platform_retries = request->client_retries = request->setback = 0;
    /* A turn that follows an answer has been counted since that ended. */
    run->unfinished += !turn->open || !turn->open->answers;
    watch_deadline(run, request);
    fc_deployment_receive(
        run, workload->arm_count == 1 ? workload->deployments[0] : fc_choose_deployment(run, request),
        request, false);
}

void fc_request_first_token(struct fc_run *run, struct fc_request *request)
{
    unwatch_deadline(run, request);
    request->first_token = run->now;
    request->wait_cause = (uint8_t)cause_of_wait(run, request);
}

static bool has_waited_too_long(const struct fc_run *run, const struct fc_request *request, fc_time limit)
{
    return limit &&
           (request->turn.open ? request->turn.open->waited : 0) + run->now - request->arrival > limit;
}

void fc_request_completes(struct fc_run *run, struct fc_request *request)
{
    const struct fc_sla *sla = &run->workloads[request->workload].spec->sla;
    enum fc_cause cause = FC_NO_BREACH;
    if (request->first_token - request->arrival > sla->ttft)
        cause = request->setback ? request->setback : cause_of_delay(request, request->first_token);
    else if (run->now - request->arrival > sla->e2e || has_waited_too_long(run, request, sla->session_wait))
        cause = request->setback ? request->setback : cause_of_delay(request, run->now);
    else if (!fc_meets_tpot(sla, run->now - request->first_token, request->sequence.output))
        cause = FC_CAUSE_SLOW_BATCH;
    end_request(run, request, FC_COMPLETED, cause, FC_NOT_REJECTED);
}

void fc_request_refused(struct fc_run *run, struct fc_request *request, enum fc_rejection why)
{
    unwatch_deadline(run, request);
    /* One that can never fit is not sent again. */
    if (why != FC_TOO_LONG && why != FC_KV_POOL_TOO_SMALL)
        fail_attempt(run, request, FC_REJECTED, FC_CAUSE_REJECTION, why);
    else
        end_request(run, request, FC_REJECTED, FC_CAUSE_REJECTION, why);
}

void fc_request_interrupted(struct fc_run *run, struct fc_request *request, enum fc_cause cause)
{
    /* A client that has had a first token did not leave, and gives the new attempt a whole time-out. */
    if (request->sequence.generated)
        request->sent = run->now;
    else
        unwatch_deadline(run, request);
    if (request->platform_retries == run->workloads[request->workload].spec->retries) {
        fail_attempt(run, request, FC_LOST, cause, FC_NOT_REJECTED);
        return;
    }
    request->platform_retries++;
    if (!request->setback)
        request->setback = (uint8_t)cause;
    resend(run, request, true);
}

static void change_clients(struct fc_run *run, struct fc_timer *timer)
{
    struct fc_live_workload *workload = FC_OWNER(timer, struct fc_live_workload, shape_change);
    const struct fc_traffic *traffic = &workload->spec->traffic;
    fc_time until;
    workload->clients_wanted = (int)lround(traffic->clients * fc_traffic_factor(traffic, run->now, &until));
    fc_set_timer(run, timer, until);
    schedule_arrival(run, workload);
}

void fc_open_workload(struct fc_run *run, struct fc_live_workload *workload, struct fc_seed seed)
{
    const struct fc_workload *spec = workload->spec;
    workload->source =
        fc_source_start(&run->arena, &spec->traffic, run->scenario->duration, seed, spec->name);
    workload->source.hears_answers = true;
    if (spec->traffic.awaits_answers)
        fc_expect_late_turns(run);
    workload->splits = fc_random_stream(seed, "splits", spec->name);
    workload->jitter = fc_random_stream(seed, "jitter", spec->name);
    workload->timeout = (struct fc_timer){.fire = time_out, .at = FC_NEVER};
    workload->shape_change.fire = change_clients;
    for (int i = 0; i < run->scenario->workload_count; i++)
        workload->priority_level += run->scenario->workloads[i].priority < spec->priority;

    size_t most = 0;
    for (int i = 0; i < run->strategy->deployment_count; i++)
        most += run->strategy->deployments[i].serves[workload->index];
    workload->deployments = FC_NEW(&run->arena, struct fc_live_deployment *, most);
    workload->arms = FC_NEW(&run->arena, struct fc_arm, most);
    for (int i = 0; i < run->strategy->deployment_count; i++) {
        if (!run->strategy->deployments[i].serves[workload->index])
            continue;
        workload->arms[workload->arm_count].weight = fc_weight_share(run->strategy, i, workload->index);
        workload->deployments[workload->arm_count++] = &run->deployments[i];
    }
    if (spec->traffic.process == FC_CLOSED)
        change_clients(run, &workload->shape_change);
    else
        schedule_arrival(run, workload);
}
