using System;

namespace Netreckon
{
    /// <summary>What moves an end's datagrams: our transport, or a carrier. Disposing of it says the goodbyes.</summary>
    internal abstract class GameNetwork : IDisposable
    {
        internal virtual NetTransport? Transport => null;

        public abstract void Dispose();

        internal abstract void Receive(double now);

        internal abstract void Send(double now);

        internal abstract void Wait(double now, double maxWaitSeconds);

        internal virtual void SimulateLink(LinkConfig config) =>
            throw new NetreckonException(ErrorCode.InvalidState, "only netreckon's own transport takes a link; put one in the carrier instead");
    }

    internal sealed class TransportNetwork : GameNetwork
    {
        private Link? outgoing, incoming;
        private ulong incomingSeed;

        internal TransportNetwork(NetTransport transport) => Transport = transport;

        internal override NetTransport Transport { get; }

        public override void Dispose()
        {
            Transport.Dispose();
            outgoing?.Dispose();
            incoming?.Dispose();
        }

        internal override void Receive(double now) => Transport.Receive(now);

        internal override void Send(double now) => Transport.Send(now);

        internal override void Wait(double now, double maxWaitSeconds) => Transport.Wait(now, maxWaitSeconds);

        internal override void SimulateLink(LinkConfig config)
        {
            if (outgoing is null || incoming is null)
            {
                // With one seed, both directions would lose the same datagrams.
                incomingSeed = config.Seed ^ 1;
                (outgoing, incoming) = (new Link(config), new Link(ForIncoming(config)));
                Transport.SetLinks(outgoing, incoming);
                return;
            }
            outgoing.Configure(config);
            incoming.Configure(ForIncoming(config));
        }

        private LinkConfig ForIncoming(LinkConfig config) => new() { Raw = config.Raw, Seed = incomingSeed };
    }
}
