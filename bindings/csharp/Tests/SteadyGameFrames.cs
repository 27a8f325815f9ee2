using System;
using System.Linq;

namespace Netreckon.Tests
{
    /// <summary>Frames of the game layer, as a server, a host and their clients, over the transport and over a carrier, to count what they allocate.</summary>
    internal static class SteadyGameFrames
    {
        private const int Count = 100, WarmUp = 200;
        private const string Loopback = "127.0.0.1";

        private enum Mood : byte { Calm = 1, Cross }

        private enum Call { Input, Shot, Tick, Step, Change, FromPeer, FromServer, ToReplica, Event, CopyTo, CopyFrom }

        public static long Garbage(int frames) =>
            Garbage(frames, isHosted: false, isCarried: false) + Garbage(frames, isHosted: true, isCarried: false)
            + Garbage(frames, isHosted: false, isCarried: true) + Garbage(frames, isHosted: true, isCarried: true);

        private static long Garbage(int frames, bool isHosted, bool isCarried)
        {
            using var board = new Switchboard(0.05);
            using var game = new NetGame<Pad>();
            game.AddType((ref Runner runner, in Pad pad) => runner.Position += pad.Push);
            game.AddType<Crate>();
            game.AddType((ref Kite kite, in Pad pad) => kite.Height += pad.Push, new TypeConfig { OwnerMode = ReplicaMode.Authoritative });
            game.AddMessage<Remark>();
            var waiting = new ServerConfig { MissingInput = MissingInput.Wait };
            using GameHost<Pad>? host = !isHosted ? null : isCarried ? game.HostOver(board.Plug(0), waiting) : game.Host(0, GameAccess.Open, Loopback);
            using GameServer<Pad> server = host?.Server ?? (isCarried ? game.ServeOver(board.Plug(0)) : game.Serve(0, GameAccess.Open, Loopback));
            using GameClient<Pad> guest = isCarried ? game.JoinOver(board.Plug(1)) : game.Join(Loopback, server.Port, GameAccess.Open);
            GameClient<Pad>[] clients = host is null ? new[] { guest } : new[] { guest, host };
            var calls = new int[(int)Call.CopyFrom + 1];
            var remark = new Remark { Mood = Mood.Cross, Text = "again" };
            SetUp(server, calls, remark);
            Array.ForEach(clients, client => SetUp(client, calls));
            if (!isCarried)
            {
                guest.SimulateLink(new LinkConfig { DelaySeconds = 0.05 });
            }

            long before = 0;
            for (int frame = 1; frame <= WarmUp + frames; frame++)
            {
                if (frame == WarmUp + 1)
                {
                    Array.Clear(calls, 0, calls.Length);
                    before = GC.GetAllocatedBytesForCurrentThread();
                }
                board.Now = frame / 60.0;
                foreach (GameClient<Pad> client in clients)
                {
                    client.Send(remark);
                    client.Update(new Pad { Push = 1, Fire = frame % 10 == 0 }, board.Now);
                    client.Wait(0);
                }
                if (host is null)
                {
                    server.Update(board.Now);
                    server.Wait(0);
                }
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            bool hasPlayed = !calls.Contains(0) && clients.All(client => client.All<Crate>().Count == Count && client.Mine<Runner>()[0].State.Position > frames);
            return hasPlayed ? garbage : throw new InvalidOperationException($"The game was not played. Its handlers' calls: {string.Join(' ', calls)}");
        }

        private static void SetUp(GameServer<Pad> server, int[] calls, Remark remark)
        {
            var plain = new byte[4];
            for (int i = 0; i < Count; i++)
            {
                server.Add(default(Crate));
            }
            server.OnJoin(peer => server.Add(new Sprite(calls), peer));
            server.OnJoin(peer => server.Add(default(Kite), peer));
            server.OnInput((_, _) => calls[(int)Call.Input]++);
            server.OnShot((_, _) => calls[(int)Call.Shot]++);
            server.OnMessage<Remark>((peer, heard) =>
            {
                calls[(int)Call.FromPeer]++;
                peer.Send(heard);
                server.SendTo(peer.Owned<Runner>()[0], heard);
            });
            server.OnTick(() =>
            {
                calls[(int)Call.Tick]++;
                foreach (Replica<Crate> crate in server.All<Crate>())
                {
                    crate.State.Knocks++;
                }
                server.Broadcast(remark);
                server.Core.SendMessage(ClientId.All, 99, plain);
            });
        }

        private static void SetUp(GameClient<Pad> client, int[] calls)
        {
            client.SetFactory<Runner>(_ => new Sprite(calls));
            client.OnStep((pad, _) =>
            {
                foreach (PredictedReplica<Runner> runner in client.GetPredicted<Runner>())
                {
                    calls[(int)Call.Step]++;
                    runner.State.Position += pad.Push / 100;
                }
            });
            client.OnChange<Crate>(nameof(Crate.Knocks), (_, _, _) => calls[(int)Call.Change]++);
            client.OnMessage<Remark>(_ => calls[(int)Call.FromServer]++);
            client.OnMessageTo<Remark>((replica, _) => calls[(int)Call.ToReplica] += client.IsMine(replica) ? 1 : 0);
            client.OnEvent((_, _) => calls[(int)Call.Event]++);
        }

        private struct Pad
        {
            public float Push;
            [NetField(InputRole = InputRole.Shot)] public bool Fire;
        }

        private struct Runner
        {
            [NetField(Precision = 0.1)] public float Position;
        }

        private struct Crate
        {
            public int Knocks;
        }

        private struct Kite
        {
            public float Height;
        }

        private struct Remark
        {
            public Mood Mood;
            public FixedString<Capacity8<byte>> Text;
        }

        private sealed class Sprite : IReplicated<Runner>
        {
            private readonly int[] calls;
            private float position;

            public Sprite(int[] calls) => this.calls = calls;

            public void CopyTo(ref Runner state)
            {
                calls[(int)Call.CopyTo]++;
                state.Position = position;
            }

            public void CopyFrom(in Runner state)
            {
                calls[(int)Call.CopyFrom]++;
                position = state.Position;
            }
        }
    }
}
