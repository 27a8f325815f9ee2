using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>One peer's clock, worked out from timestamps: its offset, the round trip, and each packet's latency.</summary>
    public sealed unsafe class Clock : NativeObject
    {
        /// <summary>Creates a clock for one peer.</summary>
        public Clock(ClockConfig? config = null) : base(Native.ClockCreate(config), Raw.nr_clock_destroy)
        {
        }

        /// <summary>Its current figures and counters.</summary>
        public ClockStats Stats
        {
            get
            {
                Native.ClockGetStats(this, out ClockStats stats);
                return stats;
            }
        }

        /// <summary>Gives the clock the round trip that the transport has measured.</summary>
        public void SetRoundTrip(double roundTripSeconds) => Native.ClockSetRoundTrip(this, roundTripSeconds);

        /// <summary>Takes a packet's send time, by the peer's clock, and returns how long the packet took.</summary>
        public double AddPacket(double now, double sentSeconds)
        {
            double latency;
            Native.ClockAddPacket(this, now, sentSeconds, &latency);
            return latency;
        }

        /// <summary>As <see cref="AddPacket"/>, for the answer to one that we sent, and that the peer held for a time.</summary>
        public double AddExchange(double now, double sentSeconds, double askedSeconds, double heldSeconds)
        {
            double latency;
            Native.ClockAddExchange(this, now, sentSeconds, askedSeconds, heldSeconds, &latency);
            return latency;
        }

        /// <summary>What the peer's clock reads now, or null before the first stamp.</summary>
        public double? GetRemoteTime(double now)
        {
            double time;
            return Native.ClockGetRemoteTime(this, now, &time) == Outcome.Ok ? time : null;
        }
    }
}
