using System;
using System.Numerics;

namespace Netreckon.Tests
{
    internal struct Push
    {
        [NetField(Precision = 0.5, Min = -8, Max = 8)] public float X;
    }

    /// <summary>The tests' state. It has a schema, and implements the XNA interface too.</summary>
    internal struct Dot : IPredictedState<Dot, Push, float[]>
    {
        public Vector2 Position;

        public static Dot At(float x, float y = 0) => new() { Position = new Vector2(x, y) };

        public static void Step(ref Dot dot, in Push push, in StepInfo info) => dot.Position.X += push.X;

        /// <summary>The level holds one wall.</summary>
        public void Update(Push input, float[] level) => Position.X = Math.Min(Position.X + input.X, level[0]);

        public readonly void WriteNetworkPacket(PacketWriter packet) => packet.Write(Position);

        public void ReadNetworkPacket(PacketReader packet) => Position = packet.ReadVector2();

        public void Lerp(ref Dot a, ref Dot b, float t) => Position = Vector2.Lerp(a.Position, b.Position, t);
    }

    internal sealed class DotEntity : PredictedEntity<Dot, Push, float[]>
    {
        public (float Simulation, float Previous, float Display) X =>
            (SimulationState.Position.X, PreviousState.Position.X, DisplayState.Position.X);

        public float Input => PredictionInput.X;

        public int Reads { get; private set; }

        public void Place(float x) => SimulationState.Position.X = x;

        public override void ReadNetworkPacket(PacketReader packet, Push input, TimeSpan latency, float[] level)
        {
            Reads++;
            base.ReadNetworkPacket(packet, input, latency, level);
        }
    }

    /// <summary>Frames of 100 entities through every kind of object, to count what they allocate.</summary>
    internal static class SteadyFrames
    {
        private const int Count = 100, WarmUp = 200;

        public static long Garbage(int frames)
        {
            using var writer = new PacketWriter();
            using var reader = new PacketReader();
            using var link = new Link(new LinkConfig { DelaySeconds = 0.05, Loss = 0.1 });
            using var clock = new Clock();
            using var interpolator = new Interpolator<Dot>();
            using var history = new History<Dot>();
            using var predictor = new Predictor<Dot, Push>(Dot.Step);
            using var sender = new InputSender<Push>();
            using var queue = new InputQueue<Push>();
            using var manifest = new Manifest<Push>();
            EntityType<Dot> dots = manifest.AddType<Dot>();
            using var server = new Server<Push>(manifest);
            using var client = new Client<Push>(manifest);
            var (ids, drawnIds, states, drawn) = (new uint[Count], new uint[Count], new Dot[Count], new Dot[Count]);
            var (local, remote, entities) = (new DotEntity[Count], new DotEntity[Count], new Entity<Dot, Push>[Count]);
            var (datagram, level, push) = (new byte[Packet.DefaultCapacity], new[] { 1e9f }, new Push { X = 1 });
            for (uint id = 0; id < Count; id++)
            {
                (ids[id], local[id], remote[id], entities[id]) = (id, new(), new(), new(Dot.Step));
                server.Spawn(dots, id, states[id], owner: id == 0 ? 1 : ClientId.None);
            }
            history.SetDefaultShapes(new[] { HitShape.Sphere(1) });
            queue.Start(0, 0);

            void Reckon(double now)
            {
                writer.Clear();
                writer.Write(now);
                foreach (DotEntity entity in local)
                {
                    entity.UpdateLocal(push, level);
                    entity.WriteNetworkPacket(writer);
                }
                link.Send(now, datagram.AsSpan(0, writer.CopyTo(datagram)));
                while (link.TryReceive(now, datagram, out int length))
                {
                    reader.Load(datagram.AsSpan(0, length));
                    double sent = reader.ReadDouble(), latency = clock.AddPacket(now, sent);
                    for (int i = 0; i < Count; i++)
                    {
                        remote[i].ReadNetworkPacket(reader, push, TimeSpan.FromSeconds(latency), level);
                        reader.Position -= 8;
                        entities[i].ReadPacket(now, reader, sent, latency, push);
                    }
                }
                foreach (DotEntity entity in remote)
                {
                    entity.UpdateRemote(level);
                }
                Entity<Dot, Push>.UpdateRemoteBatch(entities, now, states);
            }

            void UseTheParts(double now, long tick)
            {
                interpolator.PushBatch(now, tick, ids, states);
                interpolator.SampleAll(now, drawnIds, drawn);
                history.Record(tick, ids, states);
                history.Raycast(tick - 1.5, new HitRay(default, Vector2.UnitX, 1e6), out _);
                predictor.Predict(tick, push);
                predictor.Reconcile(tick - 1, states[0]);
                predictor.Sample(now, 1);
                sender.SampleAt(now, tick + 1, push, tick);
                writer.Clear();
                sender.Write(writer);
                reader.Load(datagram.AsSpan(0, writer.CopyTo(datagram)));
                queue.Read(now, reader);
                queue.TryTake(now, tick, out _, out _);
            }

            int Replicate(double now)
            {
                client.Advance(now, push);
                while (client.TryNextStep(out _, out _))
                {
                    int count = client.GetPredictedAll(dots, drawnIds, drawn);
                    client.SetPredictedBatch<Dot>(dots, drawnIds.AsSpan(0, count), drawn.AsSpan(0, count));
                }
                client.Exchange(now, server, 1);
                while (server.TryNextTick(now, out _))
                {
                    server.SetStateBatch<Dot>(dots, ids, states);
                    server.SendMessage(ClientId.All, 1, datagram.AsSpan(0, 4));
                }
                client.Exchange(now, server, 1);
                while (client.TryNextEvent(out _, out _))
                {
                    _ = client.Stats;
                }
                return client.SampleAll(dots, drawnIds, drawn);
            }

            long before = 0;
            int shown = 0;
            for (int frame = 1; frame <= WarmUp + frames; frame++)
            {
                before = frame == WarmUp + 1 ? GC.GetAllocatedBytesForCurrentThread() : before;
                Reckon(frame / 60.0);
                UseTheParts(frame / 60.0, frame);
                shown = Replicate(frame / 60.0);
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            return shown == Count && drawn[1].Position.X > WarmUp ? garbage : throw new InvalidOperationException("The entities were not drawn.");
        }
    }
}
