#pragma once

#include "schema.hpp"
#include "shapes.hpp"

NETRECKON_BEGIN

using HistoryConfig = detail::Config<nr_history_config, nr_history_config_init>;
using HistoryStats = nr_history_stats;

/// A bounded past of entities, for judging a shot in the world as its shooter saw it.
template <class State>
class History : public detail::Object<nr_history, nr_history_destroy> {
public:
    explicit History(const Schema<State> &schema, const HistoryConfig &config = {}) {
        create(nr_history_create, schema.handle(), &config);
    }

    Result<> set_default_shapes(const std::vector<Shape> &shapes) {
        return detail::outcome(nr_history_set_default_shapes(handle(), shapes.data(), shapes.size()));
    }

    Result<> set_shapes(int64_t tick, uint32_t id, const std::vector<Shape> &shapes) {
        return detail::outcome(nr_history_set_shapes(handle(), tick, id, shapes.data(), shapes.size()));
    }

    Result<> record(int64_t tick, Span<const uint32_t> ids, Span<const State> states) {
        if (ids.size() != states.size()) return detail::unequal_lengths();
        return detail::outcome(nr_history_record(handle(), tick, ids.data(), states.data(), sizeof(State), ids.size()));
    }

    Result<> teleport(int64_t tick, uint32_t id, const State &to) {
        return detail::outcome(nr_history_teleport(handle(), tick, id, &to, sizeof to));
    }

    Result<> despawn(int64_t tick, uint32_t id) { return detail::outcome(nr_history_despawn(handle(), tick, id)); }

    Result<State> sample(double moment, uint32_t id) const {
        return detail::fetch_struct<State>(nr_history_sample, handle(), moment, id);
    }

    Result<> sample_all(double moment, Batch<State> &rewound) const {
        return detail::BatchFiller::fill(rewound, nr_history_sample_all, handle(), moment);
    }

    Result<Hit> raycast(double moment, const Ray &ray, const HitFilter &filter = {}) const {
        return detail::fetch_struct<Hit>(nr_history_raycast, handle(), moment, &ray, &filter);
    }

    Result<> raycast_all(double moment, const Ray &ray, std::vector<Hit> &hits, const HitFilter &filter = {}) const {
        return detail::fetch_hits(hits, nr_history_raycast_all, handle(), moment, &ray, &filter);
    }

    Result<> overlap(double moment, const Shape &shape, std::vector<Hit> &hits, const HitFilter &filter = {}) const {
        return detail::fetch_hits(hits, nr_history_overlap, handle(), moment, &shape, &filter);
    }

    HistoryStats stats() const { return *detail::fetch_struct<HistoryStats>(nr_history_get_stats, handle()); }
};

NETRECKON_END
