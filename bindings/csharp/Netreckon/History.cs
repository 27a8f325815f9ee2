using System;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// A bounded past of the entities of one schema, for judging a shot in the world as its shooter saw it. A moment is
    /// in ticks, with a fraction. The calls that only read may overlap each other.
    /// </summary>
    public sealed unsafe class History<TState> : NativeObject where TState : unmanaged
    {
        /// <summary>Creates an empty history.</summary>
        public History(HistoryConfig? config = null, Schema<TState>? schema = null)
            : base(Native.HistoryCreate(schema ?? Schema<TState>.Default, config), Raw.nr_history_destroy)
        {
        }

        /// <summary>Its current figures and counters.</summary>
        public HistoryStats Stats
        {
            get
            {
                Native.HistoryGetStats(this, out HistoryStats stats);
                return stats;
            }
        }

        /// <summary>Sets the shapes of every entity that has none of its own, for the past too.</summary>
        public void SetDefaultShapes(ReadOnlySpan<HitShape> shapes)
        {
            fixed (HitShape* first = shapes)
            {
                Native.HistorySetDefaultShapes(this, (nr_shape*)first, shapes.Length);
            }
        }

        /// <summary>Gives one entity its own shapes, from a tick on. With none, it cannot be hit.</summary>
        public void SetShapes(long tick, uint id, ReadOnlySpan<HitShape> shapes)
        {
            fixed (HitShape* first = shapes)
            {
                Native.HistorySetShapes(this, tick, id, (nr_shape*)first, shapes.Length);
            }
        }

        /// <summary>Records the quantized states, at each tick that is sent. An entity that is left out keeps its state.</summary>
        public void Record(long tick, ReadOnlySpan<uint> ids, ReadOnlySpan<TState> states)
        {
            int count = Bytes.Count(states.Length, ids.Length, nameof(ids));
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                Native.HistoryRecord(this, tick, firstId, first, sizeof(TState), count);
            }
        }

        /// <summary>Records one entity that has jumped, so that nothing is hit along the way.</summary>
        public void Teleport(long tick, uint id, in TState state) => Native.HistoryTeleport(this, tick, id, state);

        /// <summary>Ends an entity. It can still be hit at earlier moments.</summary>
        public void Despawn(long tick, uint id) => Native.HistoryDespawn(this, tick, id);

        /// <summary>Gives an entity at a moment, on the curve that an interpolator draws, if it existed then.</summary>
        public bool TrySample(double moment, uint id, out TState state) => Native.HistorySample(this, moment, id, out state) == Outcome.Ok;

        /// <summary>Writes every entity that existed at a moment, and returns their number. The span of ids may be empty.</summary>
        public int SampleAll(double moment, Span<uint> ids, Span<TState> states)
        {
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                int capacity = Bytes.Capacity(states.Length, ids.Length);
                Native.HistorySampleAll(this, moment, firstId, first, sizeof(TState), capacity, out int count);
                return count;
            }
        }

        /// <summary>Gives the first shape that a ray meets at a moment, if any.</summary>
        public bool Raycast(double moment, in HitRay ray, out Hit hit, HitFilter filter = default)
        {
            var (rawRay, rawFilter) = (ray.Raw, filter.Raw);
            return Native.HistoryRaycast(this, moment, &rawRay, &rawFilter, out hit) == Outcome.Ok;
        }

        /// <summary>Writes every shape that a ray meets at a moment, nearest first, and returns their number.</summary>
        public int RaycastAll(double moment, in HitRay ray, Span<Hit> hits, HitFilter filter = default)
        {
            var (rawRay, rawFilter) = (ray.Raw, filter.Raw);
            fixed (Hit* first = hits)
            {
                Native.HistoryRaycastAll(this, moment, &rawRay, &rawFilter, (nr_hit*)first, sizeof(Hit), hits.Length, out int count);
                return count;
            }
        }

        /// <summary>As <see cref="RaycastAll"/>, for every shape that overlaps one in the world.</summary>
        public int Overlap(double moment, HitShape shape, Span<Hit> hits, HitFilter filter = default)
        {
            nr_hit_filter rawFilter = filter.Raw;
            fixed (Hit* first = hits)
            {
                Native.HistoryOverlap(this, moment, (nr_shape*)&shape, &rawFilter, (nr_hit*)first, sizeof(Hit), hits.Length, out int count);
                return count;
            }
        }
    }
}
