using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>A hit shape, relative to its entity's position and rotation; or, for an overlap, a shape in the world.</summary>
    /// <remarks>Layers have a bit each. A shape that names none is in the first.</remarks>
    public readonly unsafe struct HitShape
    {
        // The only field, so the library can read a span of these in place.
        private readonly nr_shape raw;

        private HitShape(ShapeKind kind, uint layers, Double3 center, double radius, Double3 halfSegment, Double3 halfExtents, Double4 rotation)
        {
            var shape = new nr_shape { struct_size = (uint)sizeof(nr_shape), kind = (uint)kind, layers = layers, radius = radius };
            *(Double3*)shape.center = center;
            *(Double3*)shape.half_segment = halfSegment;
            *(Double3*)shape.half_extents = halfExtents;
            *(Double4*)shape.rotation = rotation;
            raw = shape;
        }

        /// <summary>Its form.</summary>
        public ShapeKind Kind => (ShapeKind)raw.kind;

        /// <summary>A sphere, or in 2D a circle.</summary>
        public static HitShape Sphere(double radius, Double3 center = default, uint layers = 0) =>
            new(ShapeKind.Sphere, layers, center, radius, default, default, default);

        /// <summary>A capsule. The half segment runs from its center to the center of one of its round ends.</summary>
        public static HitShape Capsule(double radius, Double3 halfSegment, Double3 center = default, uint layers = 0) =>
            new(ShapeKind.Capsule, layers, center, radius, halfSegment, default, default);

        /// <summary>A box, by half of its size along each of its own axes.</summary>
        public static HitShape Box(Double3 halfExtents, Double3 center = default, Double4 rotation = default, uint layers = 0) =>
            new(ShapeKind.Box, layers, center, 0, default, halfExtents, rotation);
    }

    /// <summary>A ray in the world.</summary>
    public readonly unsafe struct HitRay
    {
        /// <summary>Makes a ray. Its direction may have any length but zero.</summary>
        public HitRay(Double3 origin, Double3 direction, double maxDistance)
        {
            var ray = new nr_ray { struct_size = (uint)sizeof(nr_ray), max_distance = maxDistance };
            *(Double3*)ray.origin = origin;
            *(Double3*)ray.direction = direction;
            Raw = ray;
        }

        internal nr_ray Raw { get; }
    }

    /// <summary>What a ray cast or an overlap may hit. The default is everything.</summary>
    public unsafe struct HitFilter
    {
        /// <summary>A shape is tested if it is in any of these layers. 0 means all of them.</summary>
        public uint Layers { get; set; }

        /// <summary>An entity to leave out, such as the shooter.</summary>
        public uint? IgnoredEntity { get; set; }

        internal readonly nr_hit_filter Raw => new()
        {
            struct_size = (uint)sizeof(nr_hit_filter),
            layers = Layers,
            ignore = IgnoredEntity.HasValue ? 1u : 0u,
            ignored_entity = IgnoredEntity ?? 0,
        };
    }
}
