using System;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// Plays one sender's entities back a little late, so that they move smoothly between snapshots. Each frame, push
    /// what has arrived, then sample, giving every call of the frame the same time.
    /// </summary>
    public sealed unsafe class Interpolator<TState> : NativeObject where TState : unmanaged
    {
        /// <summary>Creates an interpolator.</summary>
        public Interpolator(InterpolatorConfig? config = null, Schema<TState>? schema = null)
            : base(Native.InterpolatorCreate(schema ?? Schema<TState>.Default, config), Raw.nr_interpolator_destroy)
        {
        }

        /// <summary>Its current figures and counters.</summary>
        public InterpolatorStats Stats
        {
            get
            {
                Native.InterpolatorGetStats(this, out InterpolatorStats stats);
                return stats;
            }
        }

        /// <summary>Drops every entity and forgets the sender, as for a new match.</summary>
        public void Reset() => Native.InterpolatorReset(this);

        /// <summary>Takes an entity's state at one of the sender's ticks, in any order. An id's first sample spawns it.</summary>
        public Outcome Push(double now, long tick, uint id, in TState state) => Native.InterpolatorPush(this, now, tick, id, state);

        /// <summary>Takes a snapshot, or part of one. Samples whose teleport numbers differ are never blended.</summary>
        /// <remarks>If it throws with <see cref="ErrorCode.Limit"/>, only the new ids that found no place were left out.</remarks>
        public Outcome PushBatch(
            double now,
            long tick,
            ReadOnlySpan<uint> ids,
            ReadOnlySpan<TState> states,
            ReadOnlySpan<uint> teleports = default,
            ReadOnlySpan<SampleOptions> options = default)
        {
            int count = Bytes.Count(states.Length, ids.Length, nameof(ids));
            Bytes.Count(count, teleports.IsEmpty ? count : teleports.Length, nameof(teleports));
            Bytes.Count(count, options.IsEmpty ? count : options.Length, nameof(options));
            fixed (uint* firstId = ids, firstTeleport = teleports)
            fixed (TState* first = states)
            fixed (SampleOptions* flags = options)
            {
                return Native.InterpolatorPushBatch(this, now, tick, firstId, first, sizeof(TState), count, firstTeleport, (uint*)flags);
            }
        }

        /// <summary>Ends an entity when its drawing reaches a tick.</summary>
        public Outcome Despawn(long tick, uint id) => Native.InterpolatorDespawn(this, tick, id);

        /// <summary>Drops an entity at once, and tells whether there was one.</summary>
        public bool Remove(uint id) => Native.InterpolatorRemove(this, id) == Outcome.Ok;

        /// <summary>Moves playback on, as sampling also does, and counts the entities that are drawn.</summary>
        /// <returns>The moment that is drawn, in the sender's ticks, or null before the first snapshot.</returns>
        public double? Advance(double now, out int count)
        {
            double moment;
            return Native.InterpolatorAdvance(this, now, &moment, out count) == Outcome.Ok ? moment : null;
        }

        /// <summary>Gives one entity as it is drawn now, if it is.</summary>
        public bool TrySample(double now, uint id, out TState state) => Native.InterpolatorSample(this, now, id, out state) == Outcome.Ok;

        /// <summary>Writes every entity that is drawn now, and returns their number. The span of ids may be empty.</summary>
        public int SampleAll(double now, Span<uint> ids, Span<TState> states)
        {
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                int capacity = Bytes.Capacity(states.Length, ids.Length);
                Native.InterpolatorSampleAll(this, now, firstId, first, sizeof(TState), capacity, out int count);
                return count;
            }
        }

        /// <summary>The moment that one entity's drawing stood for in the latest frame, or null if it was not drawn.</summary>
        public double? GetMoment(uint id)
        {
            double moment;
            return Native.InterpolatorGetMoment(this, id, &moment) == Outcome.Ok ? moment : null;
        }
    }
}
