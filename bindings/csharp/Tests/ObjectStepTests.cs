using System;
using System.Collections.Generic;
using System.Linq;
using Netreckon.Objects;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>How an engine's objects are stepped, replayed and drawn.</summary>
    internal static class ObjectStepTests
    {
        public static void OneStepOfThePhysicsServesEveryBodyOfATickOrAReplay()
        {
            using var game = new ToyGame();
            Toy[] sleds = Enumerable.Range(0, 3).Select(_ => game.Server.Spawn(Prefab.Sled, game.ClientId)).ToArray();
            game.Play();
            (int served, int ticks, int replayed, int steps) = (game.Server.Ticks, game.Client.Ticks, game.Client.ReplayedTicks, game.Client.Made[0][0].Steps);
            sleds[0][0].Live.State.Position = 5;
            game.Play();
            Equal(60, game.Server.Ticks - served);
            Near(60, game.Client.Ticks - ticks, 2);
            True(game.Client.ReplayedTicks - replayed is > 5 and < 15, "one round trip is replayed");
            Equal(game.Client.Ticks - ticks + game.Client.ReplayedTicks - replayed, game.Client.Made[0][0].Steps - steps);
            Near(5, game.Client.Made[0][0].X, 0.01);
        }

        public static void DrawingNeverFeedsTheSimulation()
        {
            using var game = new ToyGame(isHosted: true, frameRate: 144);
            Toy sled = game.Server.Spawn(Prefab.Sled, game.ClientId);
            game.Play();
            sled[0].DrawnOffset = game.Client.Only[0].DrawnOffset = 1000;
            game.Client.Push = 3;
            game.Play(2);
            game.Client.Push = 0;
            game.Play();
            Near(6, sled[0].Live.State.Position, 0.1);
            Near(1000 + sled[0].Live.State.Position, game.Client.Only[0].X, 0.002);
            True(game.Client.Client!.Core.Stats.Corrections == 0);
        }

        public static void AStepFindsWhatIsNotPredictedWhereTheServerLastHadIt()
        {
            using var game = new ToyGame();
            Toy lift = game.Server.Spawn(Prefab.Lift);
            game.Play(1, () => lift[0].X += 0.1f);
            ToyPart seen = game.Client.Only[0];
            game.Client.WhenStepped = () => True(game.Client.Client!.Core.TryGetConfirmed(lift.Live!.Id, out Spot spot) && seen.X == spot.Position && !seen.IsDynamic);
            game.Play(1, () => lift[0].X += 0.1f);
            True(game.Client.Client!.Core.TryGetConfirmed(lift.Live!.Id, out Spot newest) && seen.X < newest.Position, "it is drawn further back");
        }

        public static void AHostStepsItsOneObjectOnceATick()
        {
            using var game = new ToyGame(isHosted: true, frameRate: 144);
            ToyPart sled = game.Server.Spawn(Prefab.Sled, owner: 0)[0];
            game.Server.Push = 3;
            game.Play();
            (int steps, float last) = (sled.Steps, sled.X - 3f / 144);
            game.Play(1, () =>
            {
                Near(3.0 / 144, sled.X - last, 0.002);
                last = sled.X;
            });
            Equal(60, sled.Steps - steps);
            True(game.Server.Only.Live!.IsMine && !game.Client.Only.Live!.IsMine);
            True(game.Server.Client!.Core.Stats.Corrections == 0);
        }

        public static void AFreePartIsSampledEvenlyAtAnyFrameRate()
        {
            foreach (double frameRate in new[] { 25.0, 50, 144 })
            {
                using var game = new ToyGame(frameRate: frameRate);
                ToyPart lift = game.Server.Spawn(Prefab.Lift)[0];
                var ticks = new List<float>();
                game.Server.Server!.OnTick(() => ticks.Add(lift.Live.State.Position));
                game.Play(2, () => lift.X += 6 / (float)frameRate);
                Near(12, lift.X, 0.001);
                for (int tick = 30; tick < ticks.Count; tick++)
                {
                    Near(0.1, ticks[tick] - ticks[tick - 1], 0.001);
                }
            }
        }

        public static void AnOwnerWithAuthorityIsUnmovedByAnotherPartsReplays()
        {
            using var game = new ToyGame();
            Toy kite = game.Server.Spawn(Prefab.Kite, game.ClientId, at: 2);
            game.Play();
            ToyPart mine = game.Client.Only[0];
            int replayed = game.Client.ReplayedTicks;
            game.Play(2, () =>
            {
                mine.X += 0.05f;
                kite[1].Live.State.Position++;
            });
            True(game.Client.ReplayedTicks > replayed + 100);
            Near(8, mine.X);
            game.Play();
            Near(8, kite[0].X, 0.002);
        }

        public static void TheServersTeleportOverrulesAnOwner()
        {
            using var game = new ToyGame();
            Toy kite = game.Server.Spawn(Prefab.Kite, game.ClientId);
            game.Play();
            ToyPart mine = game.Client.Only[0];
            game.Play(1, () => mine.X += 0.05f);
            kite[0].TeleportTo(100);
            game.Play(1, () => mine.X += 0.05f);
            game.Play();
            True(mine.X is > 102 and < 103, $"{mine.X} has gone on from there");
            Near(mine.X, kite[0].X, 0.002);
        }

        public static void AnOwnersTeleportIsNotDrawnOnTheWay()
        {
            using var game = new ToyGame(frameRate: 144);
            ToyEngine watcher = game.Join();
            game.Server.Spawn(Prefab.Kite, game.ClientId);
            game.Play();
            game.Client.Only[0].TeleportTo(100);
            game.Play(1, () => True(watcher.Only[0].X is 0 or 100, $"{watcher.Only[0].X} is at an end"));
            Equal(100f, watcher.Only[0].X);
        }

        public static void AStepMayTeleportAtBothEnds()
        {
            using var game = new ToyGame(frameRate: 144);
            ToyEngine watcher = game.Join();
            ToyPart served = game.Server.Spawn(Prefab.Sled, game.ClientId)[0];
            game.Play();
            foreach (ToyPart part in new[] { served, game.Client.Only[0] })
            {
                part.WhenStepped = () =>
                {
                    if (part.X is > 1 and < 50)
                    {
                        part.TeleportTo(100);
                    }
                };
            }
            game.Client.Push = 2;
            game.Play(2, () => True(game.Client.Only[0].X is < 2 or > 99 && watcher.Only[0].X is < 2 or > 99, "it is never drawn between"));
            True(watcher.Only[0].X > 100 && game.Client.Client!.Core.Stats.Corrections == 0);
        }

        public static void AuthorityPassesBetweenAClientAHostAndItsServer()
        {
            using var game = new ToyGame(isHosted: true);
            Toy kite = game.Server.Spawn(Prefab.Kite, owner: 0);
            float expected = 0;
            foreach (uint owner in new uint[] { 0, game.ClientId, 0, ClientId.None, game.ClientId, ClientId.None })
            {
                ((ServerWorld)game.Server.World).SetOwner(kite.Live!, owner);
                game.Play();
                Toy seen = game.Client.Only;
                bool isClients = owner == game.ClientId;
                True(seen.Live!.IsMine == isClients && seen[0].Live.IsSimulated == isClients && kite[0].Live.IsSimulated != isClients);
                game.Play(1, () => (isClients ? seen : kite)[0].X += 0.05f);
                game.Play();
                expected += 3;
                Near(expected, kite[0].X, 0.01);
                Near(expected, seen[0].X, 0.01);
            }
        }

        public static void AMoveJustBeforeAHandOverIsKept()
        {
            using var game = new ToyGame();
            Toy kite = game.Server.Spawn(Prefab.Kite);
            game.Play();
            kite[0].X = 7;
            ((ServerWorld)game.Server.World).SetOwner(kite.Live!, game.ClientId);
            game.Play();
            Near(7, game.Client.Only[0].X, 0.01);
            Near(7, kite[0].X, 0.01);
        }

        public static void OneObjectsExceptionHoldsUpNoOther()
        {
            using var game = new ToyGame();
            game.Server.Spawn(Prefab.Sled)[0].WhenStepped = () => throw new FormatException();
            Toy sled = game.Server.Spawn(Prefab.Sled, game.ClientId);
            game.Client.Push = 1;
            game.Play(2);
            Equal(120, game.Server.Reported.RemoveAll(each => each is FormatException));
            True(sled[0].X > 1.5);
        }

        public static void AWarmedUpFrameWithReplaysMakesNoGarbage()
        {
            using var game = new ToyGame(isHosted: true);
            Toy kite = game.Server.Spawn(Prefab.Kite, game.ClientId);
            game.Server.Spawn(Prefab.Sled, owner: 0);
            game.Server.Spawn(Prefab.Lift);
            Action disturb = () => kite[1].Live.State.Position++;
            game.Play(4, disturb);
            (int replayed, long before) = (game.Client.ReplayedTicks, GC.GetAllocatedBytesForCurrentThread());
            game.Play(2, disturb);
            Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
            True(game.Client.ReplayedTicks > replayed);
        }
    }
}
