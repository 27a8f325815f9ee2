// Hit shapes, and the queries that meet them.
#pragma once

#include "span.hpp"

NETRECKON_BEGIN

/// A position or an extent. In 2D, leave `z` out.
struct Point {
    double x = 0, y = 0, z = 0;
};

namespace detail {
inline void store(Point point, double (&to)[3]) { to[0] = point.x, to[1] = point.y, to[2] = point.z; }
}

/// An `nr_shape`, whose `layers` and `rotation` can be set afterwards.
struct Shape : nr_shape {
    static Shape sphere(double radius, Point center = {}) { return Shape(NR_SHAPE_SPHERE, radius, center); }

    static Shape capsule(double radius, Point half_segment, Point center = {}) {
        Shape shape(NR_SHAPE_CAPSULE, radius, center);
        detail::store(half_segment, shape.half_segment);
        return shape;
    }

    static Shape box(Point half_extents, Point center = {}) {
        Shape shape(NR_SHAPE_BOX, 0, center);
        detail::store(half_extents, shape.half_extents);
        return shape;
    }

private:
    Shape(uint32_t of_kind, double of_radius, Point at) : nr_shape{} {
        struct_size = sizeof(Shape), kind = of_kind, radius = of_radius;
        detail::store(at, center);
    }
};

struct Ray : nr_ray {
    Ray(Point from, Point toward, double reach) : nr_ray{} {
        struct_size = sizeof(nr_ray), max_distance = reach;
        detail::store(from, origin), detail::store(toward, direction);
    }
};

/// Starts by letting everything be hit: `HitFilter().ignoring(shooter).in_layers(2)`.
struct HitFilter : nr_hit_filter {
    HitFilter() : nr_hit_filter{} { struct_size = sizeof(nr_hit_filter); }

    HitFilter ignoring(uint32_t id) const {
        HitFilter filter = *this;
        filter.ignore = 1, filter.ignored_entity = id;
        return filter;
    }

    HitFilter in_layers(uint32_t bits) const {
        HitFilter filter = *this;
        filter.layers = bits;
        return filter;
    }
};

using Hit = nr_hit;

namespace detail {

/// Replaces `hits` with what a C function writes to its last arguments: hits, hit size, capacity, count.
template <class Function, class... Arguments>
Result<> fetch_hits(std::vector<Hit> &hits, Function function, Arguments... arguments) {
    return fetch_all(hits, [&](Hit *found, size_t capacity, size_t *count) {
        return function(arguments..., found, sizeof *found, capacity, count);
    });
}

}

NETRECKON_END
