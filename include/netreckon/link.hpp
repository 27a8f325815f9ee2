#pragma once

#include "span.hpp"

NETRECKON_BEGIN

using LinkConfig = detail::Config<nr_link_config, nr_link_config_init>;
using LinkStats = nr_link_stats;

/// A datagram from a link, in the caller's buffer.
struct Arrival : Bytes {
    double arrived_s = 0;
};

/// One direction of a simulated network, for tests and demos.
class Link : public detail::Object<nr_link, nr_link_destroy> {
public:
    explicit Link(const LinkConfig &config = {}) : created_(config) { create(nr_link_create, &config); }

    /// `seed` and `queue_bytes` cannot change, so each must be the link's own or the default.
    Result<> configure(const LinkConfig &config) {
        const LinkConfig defaults;
        auto is_kept = [&](auto member) {
            return config.*member == created_.*member || config.*member == defaults.*member;
        };
        if (!is_kept(&LinkConfig::seed) || !is_kept(&LinkConfig::queue_bytes)) {
            return detail::fail(Code::invalid_argument, "a link keeps the seed and queue_bytes that it was made with");
        }
        return detail::outcome(nr_link_configure(handle(), &config));
    }

    Result<> set_trace(double now, Span<const double> delays_s, double interval_s, double offset_s = 0) {
        return detail::outcome(
            nr_link_set_trace(handle(), now, delays_s.data(), delays_s.size(), interval_s, offset_s));
    }

    Result<> set_capacity_trace(double now, Span<const double> bytes_per_second, double interval_s, double offset_s = 0) {
        return detail::outcome(nr_link_set_capacity_trace(handle(), now, bytes_per_second.data(), bytes_per_second.size(),
                                                    interval_s, offset_s));
    }

    Result<> send(double now, Bytes datagram) {
        return detail::outcome(nr_link_send(handle(), now, datagram.data(), datagram.size()));
    }

    Result<Arrival> receive(double now, Buffer buffer) {
        double arrived_s = 0;
        auto datagram = detail::fetch_bytes(buffer, [&](size_t *length) {
            return nr_link_receive(handle(), now, buffer.data(), buffer.size(), length, &arrived_s);
        });
        return {datagram, {*datagram, arrived_s}};
    }

    LinkStats stats() const { return *detail::fetch_struct<LinkStats>(nr_link_get_stats, handle()); }

private:
    LinkConfig created_;
};

NETRECKON_END
