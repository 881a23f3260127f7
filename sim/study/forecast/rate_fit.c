/* A Poisson regression by proportional fitting: each slot and spike in turn is scaled to hold as many
 * requests as were recorded in it, and the trend takes a Newton step. */
#include "sim/study/forecast/rate_fit.h"

#include <math.h>
#include <stdlib.h>

enum { ROUNDS = 20, FEWEST_IN_SLOT = 25, SPIKES_PER_WINDOW = FC_MOST_FITTED_SPIKES / 2, MOST_CELLS = 200000 };

struct cell {
    double recorded, fitted, middle;
    size_t slot;
};

struct fitting {
    struct fc_rate_fit *fit;
    struct cell *cells;
    size_t count;
    fc_time width;
    fc_time span;
    bool trending;
    double dispersion; /* the variance of a count over its mean */
    double seconds[FC_MOST_SLOTS];
};

static double dispersion_of(const struct fc_traffic_summary *source)
{
    return source->is_curve ? 0 : isnan(source->burstiness) ? 1 : source->burstiness * source->burstiness;
}

static void choose_period(const struct fc_traffic_summary *source, struct fc_rate_fit *fit)
{
    fc_time slot = FC_MAX(fc_peak_windows[source->peak_window], source->recording.step);
    fit->period = source->span > FC_WEEK - FC_HOUR  ? FC_WEEK
                  : source->span > FC_DAY - FC_HOUR ? FC_DAY
                                                    : source->span;
    fit->slot_count = (size_t)FC_MAX(1, FC_MIN((fit->period + slot / 2) / slot, FC_MOST_SLOTS));
    /* A slot with few requests would fix their chance in place, and a run would add its own on top. */
    double most_slots = source->requests / (FEWEST_IN_SLOT * fmax(1, dispersion_of(source)));
    while (fit->slot_count > 1 && !source->is_curve &&
           ((double)fit->slot_count > most_slots ||
            (fit->period >= FC_DAY && FC_DAY % (fit->period / (fc_time)fit->slot_count))))
        fit->slot_count--;
    /* Slots of a second would hold nothing but chance, and a cycle cannot be so short. */
    if (source->span < 10 * FC_MINUTE)
        fit->slot_count = 1;
    fit->trend_sought = source->span > 2 * FC_WEEK - FC_HOUR;
}

static void fill_cells(struct fitting *self, const struct fc_traffic_summary *source,
                       const struct fc_clock *clock)
{
    const struct fc_rate_fit *fit = self->fit;
    self->width = source->span <= 6 * FC_HOUR              ? FC_SECOND
                  : source->span / FC_MINUTE <= MOST_CELLS ? FC_MINUTE
                                                           : 5 * FC_MINUTE;
    self->count = (size_t)fc_ceil_div(source->span, self->width);
    self->cells = fc_alloc(self->count, sizeof *self->cells);
    for (size_t i = 0; i < source->bin_count; i++)
        self->cells[(fc_time)i * source->bin_width / self->width].recorded += source->bins[i];
    for (size_t i = 0; i < self->count; i++) {
        struct cell *cell = &self->cells[i];
        fc_time from = (fc_time)i * self->width, length = FC_MIN(self->width, source->span - from),
                middle = from + length / 2, until;
        fc_time into = fit->period >= FC_DAY
                           ? fc_since_monday(fc_clock_local(clock, middle, &until)) % fit->period
                           : middle;
        cell->slot = (size_t)(into * (fc_time)fit->slot_count / fit->period);
        cell->middle = fc_seconds(middle);
        cell->fitted = fc_seconds(length);
        self->seconds[cell->slot] += cell->fitted;
    }
}

static void scale_slots(struct fitting *self)
{
    double recorded[FC_MOST_SLOTS] = {0}, fitted[FC_MOST_SLOTS] = {0};
    for (const struct cell *cell = self->cells; cell < self->cells + self->count; cell++) {
        recorded[cell->slot] += cell->recorded;
        fitted[cell->slot] += cell->fitted;
    }
    for (size_t slot = 0; slot < self->fit->slot_count; slot++) {
        recorded[slot] = fitted[slot] > 0 ? recorded[slot] / fitted[slot] : 0;
        self->fit->rates[slot] *= recorded[slot];
    }
    for (struct cell *cell = self->cells; cell < self->cells + self->count; cell++)
        cell->fitted *= recorded[cell->slot];
}

static void scale_spike(struct fitting *self, struct fc_spike *spike)
{
    struct cell *first = self->cells + spike->at / self->width, *end = first + spike->lasting / self->width;
    double recorded = 0, fitted = 0;
    for (const struct cell *cell = first; cell < end; cell++) {
        recorded += cell->recorded;
        fitted += cell->fitted;
    }
    for (struct cell *cell = first; cell < end; cell++)
        cell->fitted *= recorded / fitted;
    spike->factor *= recorded / fitted;
}

static void add_growth(struct fitting *self, double growth)
{
    self->fit->growth += growth;
    for (struct cell *cell = self->cells; cell < self->cells + self->count; cell++)
        cell->fitted *= exp(growth * cell->middle);
    scale_slots(self);
}

/* Only the same slot of different weeks tells of a trend. Returns the information about it. */
static double step_growth(struct fitting *self)
{
    double span = fc_seconds(self->span);
    double weights[FC_MOST_SLOTS] = {0}, moments[FC_MOST_SLOTS] = {0}, score = 0, information = 0;
    for (const struct cell *cell = self->cells; cell < self->cells + self->count; cell++) {
        weights[cell->slot] += cell->fitted;
        moments[cell->slot] += cell->fitted * cell->middle;
    }
    for (const struct cell *cell = self->cells; cell < self->cells + self->count; cell++) {
        double distance = cell->fitted > 0 ? cell->middle - moments[cell->slot] / weights[cell->slot] : 0;
        score += (cell->recorded - cell->fitted) * distance;
        information += cell->fitted * distance * distance;
    }
    add_growth(self, information > 0 ? fmax(-0.5 / span, fmin(score / information, 0.5 / span)) : 0);
    return information;
}

/* Days differ by more than chance within a day would have them, and the trend must stand out from that. */
static double dispersion_of_days(const struct fitting *self)
{
    enum { FITTED_TO_DAYS = 8 };
    size_t per_day = (size_t)(FC_DAY / self->width), days = 0;
    double sum = 0;
    for (size_t start = 0; start < self->count; start += per_day, days++) {
        double recorded = 0, fitted = 0;
        for (size_t i = start; i < FC_MIN(start + per_day, self->count); i++) {
            recorded += self->cells[i].recorded;
            fitted += self->cells[i].fitted;
        }
        sum += fitted > 0 ? (recorded - fitted) * (recorded - fitted) / fitted : 0;
    }
    return fmax(sum / (double)(days - FITTED_TO_DAYS), self->dispersion);
}

/* Fits all parts together, and returns the information about the trend. */
static double refine(struct fitting *self)
{
    double information = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < self->fit->spike_count; i++)
            scale_spike(self, &self->fit->spikes[i]);
        scale_slots(self);
        information = self->trending ? step_growth(self) : 0;
    }
    return information;
}

/* The window with most requests, recorded or fitted, among those that overlap no spike from `first_spike` on.
 */
static double find_busiest(const struct fitting *self, fc_time window, bool recorded, size_t first_spike,
                           fc_time *at)
{
    size_t width = (size_t)(window / self->width);
    double sum = 0, highest = 0;
    for (size_t i = 0; i < self->count; i++) {
        const struct cell *old = i >= width ? &self->cells[i - width] : &(struct cell){0};
        sum += recorded ? self->cells[i].recorded - old->recorded : self->cells[i].fitted - old->fitted;
        fc_time start = (fc_time)(i + 1) * self->width - window;
        bool better = start >= 0 && sum > highest;
        for (size_t s = first_spike; better && s < self->fit->spike_count; s++)
            better = llabs(start - self->fit->spikes[s].at) >= window;
        highest = better ? sum : highest;
        *at = better ? start : *at;
    }
    return highest;
}

static void add_spikes(struct fitting *self, fc_time window)
{
    fc_time span = self->span;
    struct fc_rate_fit *fit = self->fit;
    size_t first = fit->spike_count;
    fc_time at = 0;
    double explained = find_busiest(self, window, false, first, &at);
    /* The highest of many windows exceeds their mean by chance alone. */
    double deviations = sqrt(2 * log((double)span / (double)window + 1));
    explained += 0.03 * explained + deviations * sqrt(self->dispersion * explained);
    while (fit->spike_count < first + SPIKES_PER_WINDOW &&
           find_busiest(self, window, true, first, &at) > explained)
        fit->spikes[fit->spike_count++] = (struct fc_spike){
            .at = at,
            .lasting = window,
            .factor = 1,
            .settle = 1,
            .every = fc_ceil_div(span - FC_HOUR * (fit->period >= FC_DAY), fit->period) * fit->period};
    if (fit->spike_count > first)
        refine(self);
}

static void fit_model(const struct fc_traffic_summary *source, const struct fc_clock *clock, bool trending,
                      struct fc_rate_fit *fit)
{
    struct fitting self = {
        .fit = fit, .span = source->span, .trending = trending, .dispersion = dispersion_of(source)};
    fit->growth = 0;
    fit->spike_count = 0;
    for (size_t slot = 0; slot < fit->slot_count; slot++)
        fit->rates[slot] = 1;
    fill_cells(&self, source, clock);
    refine(&self);
    for (int i = source->peak_window; i > 0 && i > source->peak_window - 2; i--)
        if (!isnan(source->peaks[i]) && fc_peak_windows[i] >= self.width)
            add_spikes(&self, fc_peak_windows[i]);
    if (trending) {
        double information = refine(&self);
        fit->growth_error = sqrt(dispersion_of_days(&self) / information);
    }
    /* A change of the clocks can leave an hour unseen. */
    for (size_t slot = 0; slot < fit->slot_count; slot++)
        if (self.seconds[slot] == 0)
            fit->rates[slot] = fit->rates[(slot + fit->slot_count - 1) % fit->slot_count];
    free(self.cells);
}

void fc_fit_rate(const struct fc_traffic_summary *source, const struct fc_clock *clock,
                 struct fc_rate_fit *fit)
{
    *fit = (struct fc_rate_fit){0};
    choose_period(source, fit);
    fit_model(source, clock, fit->trend_sought, fit);
    bool stands_out =
        fabs(fit->growth) > 2 * fit->growth_error && fabs(fit->growth) * fc_seconds(source->span) > 0.001;
    if (fit->trend_sought && !stands_out)
        fit_model(source, clock, false, fit);
}
