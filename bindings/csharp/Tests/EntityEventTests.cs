using System;
using System.Collections.Generic;
using System.Numerics;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>Messages that follow entities, and what has become of an entity since a client saw it.</summary>
    internal static class EntityEventTests
    {
        private const uint Me = 7;

        public static void AMessageNamesItsEntityAndFollowsItsSpawn()
        {
            using var range = new ShootingRange();
            range.Spawn(0, 0);
            range.Server.SendToEntity(0, 2, 5, new byte[] { 42 });
            var heard = range.Play(60);
            Equal(2, heard.Count);
            Equal((EventKind.Spawned, (uint?)null), (heard[0].Event.Kind, heard[0].Event.GetMessageEntity()));
            var (message, bytes) = heard[1];
            Equal(((uint?)0, 2u, 5u, (byte)42), (message.GetMessageEntity(), message.Channel, message.MessageType, bytes[0]));
            Refused(ErrorCode.NotFound, () => range.Server.SendToEntity(1, 0, 5, default));
            Refused(ErrorCode.InvalidArgument, () => range.Server.SendToEntity(0, 0, 5, default, Delivery.CaughtUp));
        }

        public static void AMessageToAReplicaNamesItsEntity()
        {
            using var range = new ShootingRange();
            range.Spawn(0, 0);
            range.Server.SendToReplica(Me, 0, 2, 5, new byte[] { 42 });
            var (message, bytes) = range.Play(60)[1];
            Equal(((uint?)0, 2u, 5u, (byte)42), (message.GetMessageEntity(), message.Channel, message.MessageType, bytes[0]));
            Refused(ErrorCode.NotFound, () => range.Server.SendToReplica(Me + 1, 0, 0, 5, default));
        }

        public static void ACaughtUpMessageFollowsTheWholeViewAndNamesNoEntity()
        {
            using var range = new ShootingRange();
            for (uint id = 0; id < 500; id++)
            {
                range.Spawn(id, id);
            }
            range.Server.SendMessage(Me, 6, default, Delivery.CaughtUp);
            var heard = range.Play(240);
            Equal(501, heard.Count);
            Equal((EventKind.Message, (uint?)null), (heard[500].Event.Kind, heard[500].Event.GetMessageEntity()));
        }

        public static void AHitAndTheRewindInfoTellWhatHasBecomeOfTheTarget()
        {
            using var range = new ShootingRange();
            Server<Trigger> server = range.Server;
            var ray = new HitRay(default, new Double3(1, 0, 0), 100);
            range.Spawn(3, 10);
            range.Play(60);
            True(server.TryGetRewindInfo(Me, 3, out RewindInfo before) && !before.HasTeleported);
            True(server.Raycast(Me, ray, out Hit hit) && !hit.HasTeleported);

            server.Teleport(3, new Target { Position = new Vector2(0, 50) });
            range.Play(2);
            True(server.TryGetRewindInfo(Me, 3, out RewindInfo after) && after.HasTeleported && !after.HasDespawned && after.Moment > before.Moment);
            True(server.Raycast(Me, ray, out hit) && hit.HasTeleported);

            server.Despawn(3);
            range.Play(2);
            True(server.TryGetRewindInfo(Me, 3, out after) && after.HasDespawned);
            range.Play(60);
            True(!server.TryGetRewindInfo(Me, 3, out _));
        }

        private struct Target
        {
            public Vector2 Position;
        }

        private struct Trigger
        {
            public float Aim;
        }

        /// <summary>A server and one client, with a type that can be hit.</summary>
        private sealed class ShootingRange : IDisposable
        {
            private readonly EntityType<Target> targets;
            private readonly Client<Trigger> client;
            private readonly byte[] datagram;
            private double now;

            public ShootingRange()
            {
                using var manifest = new Manifest<Trigger>();
                targets = manifest.AddType<Target>(shapes: new[] { HitShape.Sphere(1) });
                (Server, client, datagram) = (new(manifest), new(manifest), new byte[manifest.Mtu]);
                Play(60);
            }

            public Server<Trigger> Server { get; }

            public void Spawn(uint id, float x) => Server.Spawn(targets, id, new Target { Position = new Vector2(x, 0) });

            /// <summary>Gives the client's events.</summary>
            public List<(NetEvent Event, byte[] Bytes)> Play(int frames)
            {
                var heard = new List<(NetEvent, byte[])>();
                for (int frame = 0; frame < frames; frame++)
                {
                    Carry();
                    while (client.TryNextEvent(out NetEvent happened, out ReadOnlySpan<byte> bytes))
                    {
                        heard.Add((happened, bytes.ToArray()));
                    }
                }
                return heard;
            }

            public void Dispose()
            {
                Server.Dispose();
                client.Dispose();
            }

            private void Carry()
            {
                now += 1 / 60.0;
                client.Advance(now, new Trigger { Aim = 0 });
                while (client.TryWritePacket(now, datagram, out int length))
                {
                    Server.TryReceive(now, Me, datagram.AsSpan(0, length), out _);
                }
                while (Server.TryNextTick(now, out _))
                {
                    if (Server.Stats.Clients > 0)
                    {
                        Server.TryTakeInput(Me, out _, out _);
                    }
                }
                while (Server.TryWritePacket(now, Me, datagram, out int length))
                {
                    client.TryReceive(now, datagram.AsSpan(0, length), out _);
                }
            }
        }
    }
}
