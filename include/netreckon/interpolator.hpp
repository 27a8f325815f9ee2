#pragma once

#include "schema.hpp"

NETRECKON_BEGIN

using InterpolatorConfig = detail::Config<nr_interpolator_config, nr_interpolator_config_init>;
using InterpolatorStats = nr_interpolator_stats;

/// Where playback is in one frame.
struct Playback {
    double moment;
    /// The entities that are drawn.
    size_t count;
};

/// Plays one sender's entities back a little late, so that they move smoothly between snapshots.
template <class State>
class Interpolator : public detail::Object<nr_interpolator, nr_interpolator_destroy> {
public:
    explicit Interpolator(const Schema<State> &schema, const InterpolatorConfig &config = {}) {
        create(nr_interpolator_create, schema.handle(), &config);
    }

    Result<> reset() { return detail::outcome(nr_interpolator_reset(handle())); }

    Result<> push(double now, int64_t tick, uint32_t id, const State &state) {
        return detail::outcome(nr_interpolator_push(handle(), now, tick, id, &state, sizeof state));
    }

    /// `teleports` and `flags` (`Sample` values) are empty, or as long as `ids` and `states`.
    Result<> push_batch(double now, int64_t tick, Span<const uint32_t> ids, Span<const State> states,
                        Span<const uint32_t> teleports = {}, Span<const uint32_t> flags = {}) {
        auto fits = [&](Span<const uint32_t> marks) { return marks.empty() || marks.size() == ids.size(); };
        auto or_null = [](Span<const uint32_t> marks) { return marks.empty() ? nullptr : marks.data(); };
        if (ids.size() != states.size() || !fits(teleports) || !fits(flags)) return detail::unequal_lengths();
        return detail::outcome(nr_interpolator_push_batch(handle(), now, tick, ids.data(), states.data(), sizeof(State),
                                                          ids.size(), or_null(teleports), or_null(flags)));
    }

    Result<> despawn(int64_t tick, uint32_t id) { return detail::outcome(nr_interpolator_despawn(handle(), tick, id)); }
    Result<> remove(uint32_t id) { return detail::outcome(nr_interpolator_remove(handle(), id)); }

    Result<Playback> advance(double now) {
        return detail::fetch<Playback>(
            [&](Playback *frame) { return nr_interpolator_advance(handle(), now, &frame->moment, &frame->count); });
    }

    Result<State> sample(double now, uint32_t id) {
        return detail::fetch_struct<State>(nr_interpolator_sample, handle(), now, id);
    }

    Result<> sample_all(double now, Batch<State> &drawn) {
        return detail::BatchFiller::fill(drawn, nr_interpolator_sample_all, handle(), now);
    }

    Result<double> moment(uint32_t id) const {
        return detail::fetch<double>([&](double *drawn) { return nr_interpolator_get_moment(handle(), id, drawn); });
    }

    InterpolatorStats stats() const {
        return *detail::fetch_struct<InterpolatorStats>(nr_interpolator_get_stats, handle());
    }
};

NETRECKON_END
