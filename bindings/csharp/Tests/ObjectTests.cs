using System;
using System.Numerics;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>The calls that the seeded scenario does not make.</summary>
    internal static class ObjectTests
    {
        private static readonly Push One = new() { X = 1 };

        public static void ConfigsStartFromTheDefaultsAndAreChecked()
        {
            var config = new ServerConfig();
            Equal((256u, MissingInput.Repeat, true), (config.MaxClients, config.MissingInput, new EntityConfig().Prediction));
            Refused(ErrorCode.InvalidArgument, () => _ = new Link(new LinkConfig { Loss = 2 }), "loss");
            Refused(ErrorCode.NotFound, () => _ = new History<Dot>(new HistoryConfig { PositionField = "Plače" }), "Plače");
        }

        public static void AClockLearnsFromAnExchange()
        {
            using var clock = new Clock();
            Equal(null, clock.GetRemoteTime(0));
            Near(0.1, clock.AddExchange(now: 1.25, sentSeconds: 101.15, askedSeconds: 1, heldSeconds: 0.05));
            Near(101.25, clock.GetRemoteTime(1.25)!.Value);
            Near(0.2, clock.Stats.RoundTripSeconds);
        }

        public static void ALinkPlaysATrace()
        {
            using var link = new Link();
            link.Configure(new LinkConfig { DelaySeconds = 1 });
            link.SetTrace(0, new[] { 0.25, -1 }, 1);
            link.Send(0, new byte[3]);
            link.Send(1, new byte[4]);
            True(link.TryReceive(9, new byte[8], out int length, out double arrivedSeconds));
            Equal((3, 1.25, 1ul), (length, arrivedSeconds, link.Stats.Lost));
        }

        public static void ALinkPlaysACapacityTrace()
        {
            using var link = new Link(new LinkConfig { MaxDatagramBytes = 4, OverheadBytes = 6, BottleneckQueueBytes = 10 });
            link.SetCapacityTrace(0, new[] { 0.0, 16 }, 1);
            Refused(ErrorCode.InvalidArgument, () => link.SetCapacityTrace(0, new[] { -1.0 }, 1), "[0]");
            link.Send(0, new byte[5]);
            link.Send(0, new byte[2]);
            link.Send(0, new byte[4]);
            True(link.TryReceive(9, new byte[8], out int length, out double arrivedSeconds));
            Equal((2, 1.5, 1ul, 1ul), (length, arrivedSeconds, link.Stats.Lost, link.Stats.Overflowed));
        }

        public static void ALinkRefusesAnotherSeedOrQueue()
        {
            var config = new LinkConfig { Seed = 7, QueueBytes = 4096 };
            using var link = new Link(config);
            link.Configure(config);
            link.Configure(new LinkConfig());
            (config.Seed, config.Loss) = (8, 1);
            Refused(ErrorCode.InvalidArgument, () => link.Configure(config), "Seed");
            Refused(ErrorCode.InvalidArgument, () => link.Configure(new LinkConfig { QueueBytes = 8192 }), "QueueBytes");
            link.Send(0, new byte[1]);
            Equal(0ul, link.Stats.Lost);
        }

        public static void ABatchOfEntitiesSharesAStep()
        {
            using Entity<Dot, Push> a = new(Dot.Step), b = new(Dot.Step), odd = new((ref Dot dot, in Push push, in StepInfo info) => { });
            using var writer = new PacketWriter();
            a.SetState(Dot.At(5));
            a.WritePacket(writer);
            using PacketReader reader = Deliver(writer);
            b.ReadPacket(0, reader, 0, 0, default);
            b.Input = One;
            var drawn = new Dot[2];
            Entity<Dot, Push>.UpdateRemoteBatch(new[] { a, b }, 0.1, drawn);
            Equal((Dot.At(5), Dot.At(11)), (drawn[0], drawn[1]));
            Throws<ArgumentException>(() => Entity<Dot, Push>.UpdateRemoteBatch(new[] { a, odd }, 1, drawn), "Entity 1");
        }

        public static void ACorrectionNamesItsField()
        {
            using var predictor = new Predictor<Dot, Push>(Dot.Step, new PredictorConfig { MaxCorrections = 4 });
            predictor.SetEasing(0);
            predictor.Reset(10, Dot.At(1));
            predictor.Predict(11, new Push { X = 1.1f });
            predictor.Predict(12, One);
            predictor.Reconcile(11, Dot.At(7, 3), out bool corrected, ReconcileOptions.InputMissed);
            True(corrected & predictor.TryNextCorrection(out Correction why));
            Equal("Position 11 2 7 3 False", $"{why.FieldName} {why.Tick} {why.Predicted.X} {why.Server.X} {why.Server.Y} {why.HadInput}");
            Equal((Dot.At(8, 3), 1ul), (predictor.Sample(0, 1), predictor.Stats.Corrections));
        }

        public static void AnInterpolatorFollowsOneEntity()
        {
            using var interpolator = new Interpolator<Dot>();
            Equal(null, interpolator.Advance(0, out _));
            for (int tick = 0; tick < 60; tick++)
            {
                interpolator.Push(tick / 60.0, tick, 7, Dot.At(tick));
                interpolator.Advance(tick / 60.0, out _);
            }
            True(interpolator.TrySample(1, 7, out Dot dot));
            Near(interpolator.GetMoment(7)!.Value, dot.Position.X, 0.01);
            Equal(Outcome.Ok, interpolator.Despawn(70, 7));
            Equal(Outcome.Duplicate, interpolator.Despawn(70, 7));
            Equal((true, false), (interpolator.Remove(7), interpolator.Remove(7)));
            interpolator.Reset();
            Equal(0u, interpolator.Stats.Entities);
        }

        public static void InputsCrossOnTheGamesOwnClock()
        {
            using var sender = new InputSender<Push>();
            using var queue = new InputQueue<Push>();
            using var writer = new PacketWriter();
            queue.Start(0, 4);
            queue.SetRoundTrip(0.1);
            Equal(5, sender.SampleAt(0, 5, One, viewMoment: 2.5).FirstTick);
            sender.Write(writer);
            using PacketReader reader = Deliver(writer);
            queue.Read(0, reader);
            True(queue.TryTake(0.01, 5, out Push push, out InputInfo info) && info.Real);
            Equal((1f, 2.5, 1ul, 1u), (push.X, info.ViewMoment, queue.Stats.Taken, sender.Stats.Unacknowledged));
        }

        public static void AHistoryRewindsShapes()
        {
            using var history = new History<Dot>();
            history.SetDefaultShapes(new[] { HitShape.Box(new Double3(1, 2, 1), layers: 2) });
            history.SetShapes(0, 2, new[] { HitShape.Capsule(0.5, Vector2.UnitY, center: new Double3(3, 0)) });
            history.Record(0, new uint[] { 1, 2 }, new[] { Dot.At(10), Dot.At(20) });
            history.Record(2, new uint[] { 1 }, new[] { Dot.At(12) });
            history.Teleport(4, 1, Dot.At(90));
            history.Despawn(4, 2);
            var (ray, hits) = (new HitRay(default, Vector2.UnitX, 100), new Hit[4]);
            Equal(2, history.RaycastAll(1, ray, hits));
            Equal((10.0, -1.0, 22.5), (hits[0].Point.X, hits[0].Normal.X, hits[1].Distance));
            True(history.Raycast(1, ray, out Hit hit, new HitFilter { IgnoredEntity = 1 }) && hit.Entity == 2);
            Equal(1, history.Overlap(1, HitShape.Sphere(50), hits, new HitFilter { Layers = 2 }));
            True(history.TrySample(3.5, 1, out Dot dot) && dot.Position.X == 12);
            Equal((1, 2L), (history.SampleAll(4, default, new Dot[2]), history.Stats.NewestTick));
        }
    }
}
