using System;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// Carries one server's or one client's datagrams over UDP, encrypted. It has no thread. It numbers the clients and
    /// deals with every error that a peer can cause, so the game calls no Receive or TryWritePacket of theirs.
    /// Disposing of it says the goodbyes and closes the sockets.
    /// </summary>
    public sealed unsafe partial class NetTransport : NativeObject
    {
        // The library has only the handles of these, so the collector must not free them while they are in use.
        private (NativeObject End, Link? Outgoing, Link? Incoming) inUse;

        private NetTransport(ulong id, NativeObject end) : base(id, Raw.nr_transport_destroy) => inUse.End = end;

        /// <summary>Its port and its counters.</summary>
        public TransportStats Stats
        {
            get
            {
                Native.TransportGetStats(this, out TransportStats stats);
                return stats;
            }
        }

        /// <summary>Listens for the clients that know a passphrase. Stretching that takes some tens of milliseconds.</summary>
        /// <remarks>A null address means all of this machine's. With port 0 the system picks one, which is then in <see cref="Stats"/>.</remarks>
        public static NetTransport Listen<TInput>(Server<TInput> server, string? address, int port, string passphrase, TransportConfig? config = null)
            where TInput : unmanaged
        {
            using var texts = new Utf8Texts();
            return new NetTransport(Native.TransportListen(server, texts.Add(address), Port(port), texts.Add(passphrase), config), server);
        }

        /// <summary>As <see cref="Listen"/>, for anyone at all. Anyone on the path can then read and forge the datagrams.</summary>
        public static NetTransport ListenOpen<TInput>(Server<TInput> server, string? address, int port, TransportConfig? config = null)
            where TInput : unmanaged
        {
            using var texts = new Utf8Texts();
            return new NetTransport(Native.TransportListenOpen(server, texts.Add(address), Port(port), config), server);
        }

        /// <summary>As <see cref="Listen"/>, for the clients that have a token which was made with this key.</summary>
        /// <remarks>
        /// A token must name one of the public addresses, a list such as "203.0.113.7:7777, [2001:db8::7]:7777". That may
        /// be null if clients reach the server at its own address.
        /// </remarks>
        public static NetTransport ListenForTokens<TInput>(
            Server<TInput> server, string? address, int port, ReadOnlySpan<byte> key, string? publicAddresses = null, TransportConfig? config = null)
            where TInput : unmanaged
        {
            using var texts = new Utf8Texts();
            fixed (byte* first = key)
            {
                return new NetTransport(
                    Native.TransportListenForTokens(server, texts.Add(address), Port(port), first, key.Length, texts.Add(publicAddresses), config), server);
            }
        }

        /// <summary>Begins to connect a new client to a server with a passphrase. It blocks while a name is looked up.</summary>
        /// <remarks>The outcome is the client's <see cref="EventKind.Connected"/>, or its <see cref="EventKind.Disconnected"/> with the cause in words.</remarks>
        public static NetTransport Connect<TInput>(Client<TInput> client, string address, int port, string passphrase, TransportConfig? config = null)
            where TInput : unmanaged
        {
            using var texts = new Utf8Texts();
            return new NetTransport(Native.TransportConnect(client, texts.Add(address), Port(port), texts.Add(passphrase), config), client);
        }

        /// <summary>As <see cref="Connect"/>, to an open server.</summary>
        public static NetTransport ConnectOpen<TInput>(Client<TInput> client, string address, int port, TransportConfig? config = null)
            where TInput : unmanaged
        {
            using var texts = new Utf8Texts();
            return new NetTransport(Native.TransportConnectOpen(client, texts.Add(address), Port(port), config), client);
        }

        /// <summary>As <see cref="Connect"/>, with a token from the game's backend. That has the server's address and the game's id.</summary>
        public static NetTransport ConnectWithToken<TInput>(Client<TInput> client, ReadOnlySpan<byte> token, TransportConfig? config = null)
            where TInput : unmanaged
        {
            fixed (byte* first = token)
            {
                return new NetTransport(Native.TransportConnectWithToken(client, first, token.Length, config), client);
            }
        }

        /// <summary>Passes the datagrams that have arrived to the server or client. Call it at the start of each frame.</summary>
        public void Receive(double now)
        {
            Native.TransportReceive(this, now);
            GC.KeepAlive(this);
        }

        /// <summary>Sends the datagrams that are due. Call it after the server's ticks, or the client's steps.</summary>
        public void Send(double now)
        {
            Native.TransportSend(this, now);
            GC.KeepAlive(this);
        }

        /// <summary>Sleeps until a datagram arrives, until <see cref="GetNextTime"/>, or for this long, whichever is first.</summary>
        public void Wait(double now, double maxWaitSeconds)
        {
            Native.TransportWait(this, now, maxWaitSeconds);
            GC.KeepAlive(this);
        }

        /// <summary>When the next tick or datagram is due, at most 0.1 s on. It is for a game that sleeps in its own way.</summary>
        public double GetNextTime(double now)
        {
            double due;
            Native.TransportNextTime(this, now, &due);
            GC.KeepAlive(this);
            return due;
        }

        /// <summary>Puts a link, or none, in the way of each direction. They stay the game's to configure, and to dispose of afterwards.</summary>
        public void SetLinks(Link? outgoing, Link? incoming)
        {
            Native.TransportSetLinks(this, outgoing, incoming);
            inUse = (inUse.End, outgoing, incoming);
        }

        /// <summary>On a server: says who a client is, also one of the last 1,024 to leave. The span gets as much as fits of its token's user data.</summary>
        public bool TryGetPeer(uint client, out PeerInfo info, Span<byte> userData = default)
        {
            fixed (byte* first = userData)
            {
                return Native.TransportGetPeer(this, client, out info, first, userData.Length) == Outcome.Ok;
            }
        }

        private static uint Port(int port) => (uint)Bytes.Size(port, nameof(port));
    }
}
