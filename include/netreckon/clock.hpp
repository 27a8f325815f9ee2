#pragma once

#include "object.hpp"

NETRECKON_BEGIN

using ClockConfig = detail::Config<nr_clock_config, nr_clock_config_init>;
using ClockStats = nr_clock_stats;

/// One peer's clock, worked out from timestamps.
class Clock : public detail::Object<nr_clock, nr_clock_destroy> {
public:
    explicit Clock(const ClockConfig &config = {}) { create(nr_clock_create, &config); }

    Result<> set_round_trip(double round_trip_s) {
        return detail::outcome(nr_clock_set_round_trip(handle(), round_trip_s));
    }

    /// Gives the packet's latency in seconds.
    Result<double> add_packet(double now, double sent_s) {
        return detail::fetch<double>(
            [&](double *latency_s) { return nr_clock_add_packet(handle(), now, sent_s, latency_s); });
    }

    /// Gives the packet's latency in seconds.
    Result<double> add_exchange(double now, double sent_s, double asked_s, double held_s) {
        return detail::fetch<double>([&](double *latency_s) {
            return nr_clock_add_exchange(handle(), now, sent_s, asked_s, held_s, latency_s);
        });
    }

    Result<double> remote_time(double now) {
        return detail::fetch<double>(
            [&](double *remote_s) { return nr_clock_get_remote_time(handle(), now, remote_s); });
    }

    ClockStats stats() const { return *detail::fetch_struct<ClockStats>(nr_clock_get_stats, handle()); }
};

NETRECKON_END
