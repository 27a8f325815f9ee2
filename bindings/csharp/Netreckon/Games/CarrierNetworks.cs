using System;
using System.Collections.Generic;
using System.Threading;

namespace Netreckon
{
    /// <summary>A carrier, made to serve where a transport does.</summary>
    internal abstract class CarrierNetwork : GameNetwork
    {
        // A carrier cannot wake a sleeper, so it is asked at least this often.
        private const double PollSeconds = 0.02;

        // A flood must leave time for the ticks. The rest waits in the carrier.
        private const int MostDatagramsInAnUpdate = 16384;

        private double sentAt;

        protected CarrierNetwork(IDatagramCarrier carrier, int mtu) =>
            (Carrier, Room) = (carrier ?? throw new ArgumentNullException(nameof(carrier)), new byte[mtu]);

        protected IDatagramCarrier Carrier { get; }

        protected byte[] Room { get; }

        public sealed override void Dispose()
        {
            DisconnectAll();
            Flush(sentAt);
        }

        internal sealed override void Receive(double now)
        {
            for (int count = 0; count < MostDatagramsInAnUpdate && Carrier.TryReceive(out ulong peer, out ReadOnlySpan<byte> datagram); count++)
            {
                Take(now, peer, datagram);
            }
        }

        internal sealed override void Send(double now)
        {
            sentAt = now;
            Flush(now);
        }

        // Rounded up, since a sleep of 0 ms would spin through the last one.
        internal sealed override void Wait(double now, double maxWaitSeconds) =>
            Thread.Sleep((int)Math.Ceiling(1000 * Math.Max(0, Math.Min(maxWaitSeconds, NextTime(now, now + PollSeconds) - now))));

        protected abstract void Take(double now, ulong peer, ReadOnlySpan<byte> datagram);

        protected abstract void Flush(double now);

        protected abstract void DisconnectAll();

        /// <summary>When a tick or a datagram is due, if that is before the latest time.</summary>
        protected abstract double NextTime(double now, double latest);
    }

    /// <summary>Gives the carrier's keys the numbers of clients.</summary>
    internal sealed class ServerOverCarrier<TInput> : CarrierNetwork where TInput : unmanaged
    {
        // A peer that is joining repeats its hello ten times a second.
        private const double ForgetSeconds = 5;
        private const int SpareRoutes = 1024;

        private readonly Server<TInput> core;
        private readonly LiveList<Route> routes = new();
        private readonly Dictionary<ulong, Route> byKey = new();
        private readonly Dictionary<uint, Route> byClient = new();
        private readonly uint[] connected;
        private uint lastClient;

        internal ServerOverCarrier(Server<TInput> core, IDatagramCarrier carrier, int mtu, int maxClients) : base(carrier, mtu) =>
            (this.core, connected) = (core, new uint[maxClients]);

        internal ulong? KeyOf(uint client) => byClient.TryGetValue(client, out Route? route) ? route.Key : null;

        protected override void Take(double now, ulong peer, ReadOnlySpan<byte> datagram)
        {
            if (!byKey.TryGetValue(peer, out Route? route))
            {
                if (routes.Count >= connected.Length + SpareRoutes)
                {
                    return;
                }
                route = AddRoute(peer);
            }
            route.HeardAt = now;
            // The server counts what it refuses, and tells a peer that it turns away.
            core.TryReceive(now, route.Client, datagram, out _);
        }

        protected override void Flush(double now)
        {
            ReadOnlySpan<uint> clients = Connected();
            foreach (Route route in routes)
            {
                while (core.TryWritePacket(now, route.Client, Room, out int length))
                {
                    Carrier.Send(route.Key, Room.AsSpan(0, length));
                }
                if (now - route.HeardAt > ForgetSeconds && clients.IndexOf(route.Client) < 0)
                {
                    routes.Remove(route.Ticket);
                    byKey.Remove(route.Key);
                    byClient.Remove(route.Client);
                }
            }
        }

        protected override void DisconnectAll()
        {
            foreach (uint client in Connected())
            {
                core.Disconnect(client);
            }
        }

        protected override double NextTime(double now, double latest)
        {
            double due = Math.Min(latest, core.GetNextTickTime(now) ?? latest);
            foreach (Route route in routes)
            {
                due = Math.Min(due, core.GetNextPacketTime(now, route.Client) ?? due);
            }
            return due;
        }

        private ReadOnlySpan<uint> Connected() => connected.AsSpan(0, core.GetClients(connected));

        /// <summary>Numbers go from 1 up, which leaves 0 for a host's own player, and come round again only when they wrap.</summary>
        private Route AddRoute(ulong key)
        {
            do
            {
                lastClient = lastClient % (ClientId.All - 1) + 1;
            }
            while (byClient.ContainsKey(lastClient));
            var route = new Route { Key = key, Client = lastClient };
            route.Ticket = routes.Add(route);
            return byKey[key] = byClient[lastClient] = route;
        }

        private sealed class Route
        {
            internal ulong Key;
            internal uint Client;
            internal double HeardAt;
            internal long Ticket;
        }
    }

    internal sealed class ClientOverCarrier<TInput> : CarrierNetwork where TInput : unmanaged
    {
        private const ulong ServerKey = 0;

        private readonly Client<TInput> core;

        internal ClientOverCarrier(Client<TInput> core, IDatagramCarrier carrier, int mtu) : base(carrier, mtu) => this.core = core;

        /// <summary>How the server differs, if it does. Only the call that received its answer is told.</summary>
        internal string? Mismatch { get; private set; }

        protected override void Take(double now, ulong peer, ReadOnlySpan<byte> datagram)
        {
            if (!core.TryReceive(now, datagram, out NetreckonException? error) && error.Code is ErrorCode.VersionMismatch or ErrorCode.SchemaMismatch)
            {
                Mismatch = error.Message;
            }
        }

        protected override void Flush(double now)
        {
            while (core.TryWritePacket(now, Room, out int length))
            {
                Carrier.Send(ServerKey, Room.AsSpan(0, length));
            }
        }

        protected override void DisconnectAll() => core.Disconnect();

        protected override double NextTime(double now, double latest) => Math.Min(latest, core.GetNextPacketTime(now) ?? latest);
    }
}
