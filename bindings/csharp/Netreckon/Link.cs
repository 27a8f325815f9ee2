using System;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>One direction of a simulated network. The same seed and calls give the same deliveries.</summary>
    public sealed unsafe class Link : NativeObject
    {
        private static LinkConfig? defaults;
        private readonly nr_link_config created;

        /// <summary>Creates a link. The default one is perfect.</summary>
        public Link(LinkConfig? config = null) : base(Native.LinkCreate(config), Raw.nr_link_destroy) =>
            created = (config ?? Defaults).Raw;

        /// <summary>Its current figures and counters.</summary>
        public LinkStats Stats
        {
            get
            {
                Native.LinkGetStats(this, out LinkStats stats);
                return stats;
            }
        }

        private static LinkConfig Defaults => defaults ??= new LinkConfig();

        /// <summary>Replaces all the conditions, for datagrams sent from here on.</summary>
        /// <remarks>The seed and the queue's size cannot change, so each must be the link's own or the default.</remarks>
        public void Configure(LinkConfig config)
        {
            _ = config ?? throw new ArgumentNullException(nameof(config));
            if ((config.Seed != created.seed && config.Seed != Defaults.Seed)
                || (config.QueueBytes != created.queue_bytes && config.QueueBytes != Defaults.QueueBytes))
            {
                throw new NetreckonException(ErrorCode.InvalidArgument, "a link keeps the Seed and QueueBytes that it was made with");
            }
            Native.LinkConfigure(this, config);
        }

        /// <summary>Plays a recording: a one-way delay for each interval, negative for a loss. An empty one ends that.</summary>
        public void SetTrace(double now, ReadOnlySpan<double> delaysSeconds, double intervalSeconds, double offsetSeconds = 0)
        {
            fixed (double* delays = delaysSeconds)
            {
                Native.LinkSetTrace(this, now, delays, delaysSeconds.Length, intervalSeconds, offsetSeconds);
            }
        }

        /// <summary>Plays a recorded bottleneck: its rate in each interval, 0 for an outage. An empty one ends that.</summary>
        public void SetCapacityTrace(double now, ReadOnlySpan<double> bytesPerSecond, double intervalSeconds, double offsetSeconds = 0)
        {
            fixed (double* rates = bytesPerSecond)
            {
                Native.LinkSetCapacityTrace(this, now, rates, bytesPerSecond.Length, intervalSeconds, offsetSeconds);
            }
        }

        /// <summary>Sends a datagram, which may be lost without a word.</summary>
        public void Send(double now, ReadOnlySpan<byte> bytes) => Native.LinkSend(this, now, bytes);

        /// <summary>Takes the next datagram that has arrived, if there is one.</summary>
        public bool TryReceive(double now, Span<byte> buffer, out int length) => TryReceive(now, buffer, out length, out _);

        /// <summary>Takes the next datagram that has arrived, with the time at which it did.</summary>
        public bool TryReceive(double now, Span<byte> buffer, out int length, out double arrivedSeconds)
        {
            double time = 0;
            bool found = Native.LinkReceive(this, now, buffer, out length, &time) == Outcome.Ok;
            arrivedSeconds = time;
            return found;
        }
    }
}
