using System;
using System.Collections.Generic;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>Spawns and despawns that a client predicts.</summary>
    internal static class SpawnTests
    {
        private const uint Gunner = 1, Rocket = 100, BurstsAt = 40;
        private static readonly Trigger Pull = new() { Pulled = true };

        private struct Trigger
        {
            [NetField(InputRole = InputRole.OneShot)] public bool Pulled;
        }

        private sealed class FiringRange : Match<Trigger>
        {
            private readonly uint[] ids = new uint[4];
            private readonly Dot[] flying = new Dot[4];
            private bool isFlying;

            public FiringRange()
            {
                Rockets = Manifest.AddType<Dot>(new TypeConfig { PredictSpawns = true });
                Gunners = Manifest.AddType<Push>();
                Start();
                Server.Spawn(Gunners, Gunner, default, owner: Me);
                Play();
                Events.Clear();
            }

            public EntityType<Dot> Rockets { get; }

            public EntityType<Push> Gunners { get; }

            public List<NetEvent> Events { get; } = new(32);

            public List<(Outcome Outcome, uint Id)> Spawns { get; } = new(32);

            public Dot Last { get; private set; }

            public bool IsJammed { get; set; }

            protected override void Tick(Trigger input)
            {
                if (isFlying)
                {
                    float x = Server.GetState<Dot>(Rocket).Position.X + 1;
                    Server.SetState(Rocket, Dot.At(x));
                    isFlying = x < BurstsAt;
                    if (!isFlying)
                    {
                        Server.Despawn(Rocket);
                    }
                }
                if (input.Pulled && !IsJammed)
                {
                    Server.Spawn(Rockets, Rocket, default, owner: Me);
                    isFlying = true;
                }
            }

            protected override void Step(Trigger input)
            {
                int count = Client.GetPredictedAll<Dot>(Rockets, ids, flying);
                for (int i = 0; i < count; i++)
                {
                    flying[i].Position.X++;
                    Client.SetPredicted(ids[i], flying[i]);
                    if (flying[i].Position.X >= BurstsAt)
                    {
                        Client.Despawn(ids[i]);
                    }
                }
                if (input.Pulled)
                {
                    Spawns.Add((Client.Spawn(Rockets, default, out uint id), id));
                }
            }

            protected override void Hear(in NetEvent netEvent, ReadOnlySpan<byte> bytes)
            {
                Events.Add(netEvent);
                Last = netEvent.Kind == EventKind.Despawned ? netEvent.GetLastState<Dot>(bytes) : Last;
            }
        }

        public static void ARocketIsDrawnAtOnceAndThenConfirmed()
        {
            using var range = new FiringRange();
            range.Press(Pull, 2);
            uint provisional = range.Spawns[0].Id;
            True(provisional >= EntityIds.FirstProvisional && range.Client.TrySample(range.Rockets, provisional, out _));
            range.Play(90);
            Equal(3, range.Events.Count);
            Equal((EventKind.Spawned, provisional, false), (range.Events[0].Kind, range.Events[0].Entity, range.Events[0].Repeated));
            Equal((EventKind.SpawnConfirmed, provisional, Rocket), (range.Events[1].Kind, range.Events[1].ProvisionalId, range.Events[1].Entity));
            Equal((Departure.Predicted, 40f), (range.Events[2].Departure, range.Last.Position.X));
        }

        public static void AReplayGetsTheSameId()
        {
            using var range = new FiringRange();
            range.Server.SetState(Gunner, new Push { X = 5 });
            range.Press(Pull, 60);
            Equal(Outcome.Ok, range.Spawns[0].Outcome);
            Equal((Outcome.Duplicate, range.Spawns[0].Id), range.Spawns[1]);
        }

        public static void ARocketThatTheServerDoesNotFireIsRefused()
        {
            using var range = new FiringRange { IsJammed = true };
            range.Press(Pull, 90);
            True(range.Events.Exists(each => each.Kind == EventKind.SpawnRefused && each.ProvisionalId == range.Spawns[0].Id));
            True(range.Events.Exists(each => each.Departure == Departure.Refused));
        }

        public static void RocketsMakeNoGarbage()
        {
            using var range = new FiringRange();
            Equal(0, range.Garbage(() => range.Press(Pull, 0)));
            Equal(4, range.Events.FindAll(each => each.Kind == EventKind.SpawnConfirmed).Count);
        }

        public static void BadSpawnsAreRefused()
        {
            using var range = new FiringRange();
            Refused(ErrorCode.InvalidState, () => range.Client.Spawn(range.Rockets, default, out _), "step");
            range.Client.Advance(range.Now + 0.05, default);
            True(range.Client.TryNextStep(out _, out _));
            Refused(ErrorCode.InvalidState, () => range.Client.Spawn(range.Gunners, default, out _), "predict_spawns");
            Refused(ErrorCode.NotFound, () => range.Client.Despawn(77), "77");
        }
    }
}
