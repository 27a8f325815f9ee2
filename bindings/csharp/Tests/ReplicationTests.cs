using System;
using System.Collections.Generic;
using System.Numerics;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class ReplicationTests
    {
        private const uint Me = 3;

        /// <summary>A host whose server pushes its player twice as hard as the client predicts.</summary>
        private sealed class Host : IDisposable
        {
            private int frame;
            private Dot player;

            public Host()
            {
                using var manifest = new Manifest<Push>();
                Dots = manifest.AddType<Dot>(new TypeConfig { PositionField = "Position" }, new[] { HitShape.Sphere(1) });
                (Server, Client) = (new(manifest), new(manifest, new ClientConfig { MaxCorrections = 8 }));
                Server.Spawn(Dots, 1, player, owner: Me);
                Server.Spawn(Dots, 2, Dot.At(0, 50));
                Run();
            }

            public EntityType<Dot> Dots { get; }

            public Server<Push> Server { get; }

            public Client<Push> Client { get; }

            public List<string> Events { get; } = new();

            public void Run(float push = 0)
            {
                for (int end = frame + 40; frame < end; frame++)
                {
                    double now = frame / 60.0;
                    Client.Advance(now, new Push { X = push });
                    while (Client.TryNextStep(out Push input, out _))
                    {
                        if (Client.TryGetPredicted(1, out Dot dot))
                        {
                            Client.SetPredicted(1, Dot.At(dot.Position.X + input.X));
                        }
                    }
                    Client.Exchange(now, Server, Me);
                    while (Server.TryNextTick(now, out _))
                    {
                        if (Server.Stats.Clients > 0 && Server.TryTakeInput(Me, out Push input, out _))
                        {
                            Server.SetState(1, player = Dot.At(player.Position.X + 2 * input.X));
                        }
                    }
                    Client.Exchange(now, Server, Me);
                    while (Server.TryNextEvent(out NetEvent happened, out ReadOnlySpan<byte> bytes) || Client.TryNextEvent(out happened, out bytes))
                    {
                        Events.Add($"{happened.Kind} {happened.MessageType} {BitConverter.ToString(bytes.ToArray())}".Trim());
                    }
                }
            }

            public bool Draws(uint id)
            {
                Run();
                return Client.TrySample(Dots, id, out _);
            }

            public void Dispose()
            {
                Server.Dispose();
                Client.Dispose();
            }
        }

        public static void CorrectionsAndBytesAreExplained()
        {
            using var host = new Host();
            host.Run(push: 1);
            host.Run();
            True(host.Client.TryNextCorrection(out Correction why) && why.FieldName == "Position" && why.Entity == 1);
            True(host.Client.TryGetConfirmed(1, out Dot confirmed) && confirmed.Position.X > 60);
            Equal(confirmed, host.Server.GetState<Dot>(1));
            double bytes = host.Client.GetFieldBytes(host.Dots, "Position");
            True(bytes > 0 && bytes < host.Server.GetFieldBytes(Me, host.Dots) && host.Server.GetConnectionStats(Me).PacketsSent > 0);
            Throws<ArgumentException>(() => host.Client.GetFieldBytes(host.Dots, "Mass"), "Dot has no field 'Mass'");
        }

        public static void TheServerDecidesWhatIsSeenAndHow()
        {
            using var host = new Host();
            host.Server.SetBytesPerSecond(Me, 9000);
            host.Server.SetPriority(Me, 2, 5);
            host.Server.SetView(Me, Vector2.Zero, 10);
            Equal(false, host.Draws(2));
            host.Server.ClearView(Me);
            Equal(true, host.Draws(2));
            host.Server.SetVisibility(Me, 2, Visibility.Never);
            Equal(false, host.Draws(2));
            host.Server.SetVisibility(Me, 2, Visibility.Default);
            host.Server.SetOwner(2, Me);
            host.Server.SetMode(Me, 2, ReplicaMode.Reckoned);
            True(host.Draws(2) & host.Client.TryGetReplicaInfo(2, out ReplicaInfo info));
            Equal((Me, ReplicaMode.Reckoned, true), (info.Owner, info.Mode, host.Server.GetReplicaInfo(Me, 2).Visible));
            host.Server.Despawn(2);
            Equal(false, host.Draws(2));
        }

        public static void QueriesSeeTheClientsWorld()
        {
            using var host = new Host();
            host.Server.Teleport(2, Dot.At(0, 30));
            host.Server.SetShapes(2, new[] { HitShape.Sphere(4) });
            host.Run();
            var hits = new Hit[2];
            Equal(1, host.Server.RaycastAll(Me, new HitRay(default, Vector2.UnitY, 99), hits, new HitFilter { IgnoredEntity = 1 }));
            Equal(26, hits[0].Distance);
            Equal(2, host.Server.Overlap(Me, HitShape.Sphere(27), hits));
            True(host.Server.TryGetRewoundState(Me, 2, out Dot dot) && dot.Position.Y == 30);
        }

        public static void MessagesAndGoodbyesArrive()
        {
            using Host host = new(), kicking = new();
            host.Client.SendMessage(5, new byte[] { 0xAB });
            host.Server.SendMessage(ClientId.All, 6, new byte[] { 1, 2 }, Delivery.Unreliable);
            host.Run();
            True(host.Events.Contains("Message 5 AB") && host.Events.Contains("Message 6 01-02"), string.Join(", ", host.Events));
            host.Client.Disconnect();
            kicking.Server.Disconnect(Me);
            host.Run();
            kicking.Run();
            Equal((0u, DisconnectReason.Closed), (host.Server.Stats.Clients, kicking.Client.Stats.Reason));
        }

        public static void APeersBadBytesNeedNotThrow()
        {
            using var manifest = new Manifest<NoInput>();
            manifest.AddType<Dot>();
            using var server = new Server<NoInput>(manifest);
            using var client = new Client<NoInput>(manifest);
            var datagram = new byte[manifest.Mtu];
            client.Advance(0, default);
            True(client.TryWritePacket(0, datagram, out int length) && server.TryReceive(0, 1, datagram.AsSpan(0, length), out _));
            True(!server.TryReceive(0, 2, default, out var error) && error.Code == ErrorCode.BadPacket);
            True(!client.TryReceive(0, default, out error) && error.Code == ErrorCode.BadPacket);
            Refused(ErrorCode.BadPacket, () => client.Receive(0, default));
            Refused(ErrorCode.InvalidArgument, () => server.TryReceive(0, ClientId.None, datagram, out _), "client");
            Refused(ErrorCode.InvalidArgument, () => client.TryReceive(double.NaN, datagram, out _), "now");
        }
    }
}
