using System;
using System.Collections.Generic;
using System.Linq;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class GameClientTests
    {
        public static void ThePlayersOwnEntityIsPredictedWithNoCorrection()
        {
            using Party party = Party.Joined();
            GameClient<Stick> other = party.Join();
            Replica<Walker> walker = party.Server.Add(default(Walker), party.Peer);
            party.Play(120);
            ulong corrections = party.Client.Core.Stats.Corrections;
            party.Input = new Stick { Push = 1.1f };
            party.Play();
            var (mine, theirs) = (party.Client.Mine<Walker>().Single(), other.All<Walker>().Single());
            True(theirs.State.Position > 0 && theirs.State.Position < walker.State.Position && walker.State.Position < mine.State.Position);
            Equal((corrections, true, false, 0), (party.Client.Core.Stats.Corrections, party.Client.IsMine(mine), other.IsMine(theirs), other.Mine<Walker>().Count));
        }

        /// <summary>Motion of less than the precision shows up any difference in where the two ends round.</summary>
        public static void AStepHandlerMirrorsTheServersInputHandlerExactly()
        {
            foreach (var (policy, framesApart) in new[] { (MissingInput.Repeat, 1), (MissingInput.Wait, 20) })
            {
                using Party party = Party.Joined(config: new ServerConfig { MissingInput = policy });
                Replica<Walker> walker = party.Server.Add(default(Walker), party.Peer);
                party.Play(120);
                var (inputsInTick, hasCaughtUp) = (0, false);
                party.Server.OnInput((_, stick) => hasCaughtUp |= stick.Push > 0 && ++inputsInTick > 1);
                party.Server.OnTick(() => inputsInTick = 0);
                party.Server.OnInput((_, stick) =>
                {
                    float quartersBefore = (walker.State.Position - stick.Push) * 4;
                    True(Math.Abs(quartersBefore - MathF.Round(quartersBefore)) < 0.001, "the step began from a state that was not rounded");
                    walker.State.Position += stick.Push / 3;
                });
                party.Client.OnStep((stick, _) => party.Client.GetPredicted<Walker>()[0].State.Position += stick.Push / 3);
                ulong corrections = party.Client.Core.Stats.Corrections;
                party.Input = new Stick { Push = 0.3f };
                for (int frame = 1; frame <= 120; frame++)
                {
                    party.Play(1, withClients: frame % framesApart == 0);
                }
                party.Input = default;
                party.Play();
                True(walker.State.Position > 40 && hasCaughtUp == (policy == MissingInput.Wait), $"{policy} {walker.State.Position}");
                Equal((policy, walker.State.Position, corrections), (policy, party.Client.Mine<Walker>()[0].State.Position, party.Client.Core.Stats.Corrections));
                Refused(ErrorCode.InvalidState, () => party.Client.GetPredicted<Walker>(), "OnStep");
            }
        }

        public static void ADespawnKeepsWhatTheHandlerChangedAndLeavesTheRest()
        {
            using Party party = Party.Joined();
            var ends = new List<float>();
            party.Client.OnDespawn<Dart>((dart, gone) => ends.Add(gone.Departure == Departure.Predicted ? dart.State.Position : 0));
            party.Server.Add(new Dart { Position = 1000 }, party.Peer);
            party.Server.Add(new Dart { Position = 5000 }, party.Peer);
            party.Play();
            party.Client.OnStep((stick, _) =>
            {
                LiveList<PredictedReplica<Dart>> darts = party.Client.GetPredicted<Dart>();
                if (stick.Fire)
                {
                    PredictedReplica<Dart> first = darts[0];
                    first.State.Position = -7;
                    party.Client.Despawn(first);
                    party.Client.Despawn(first);
                    Equal(1, party.Client.GetPredicted<Dart>().Count);
                }
            });
            party.Fire(2);
            True(ends.Single() == -7 && party.Client.All<Dart>().Single().State.Position > 5050);
        }

        public static void ARivalIsSteppedWithItsOwnersInputAndAStrayWithNone()
        {
            using Party party = Party.Joined(game => game.AddType(
                (ref Word word, in Stick stick) => word.Number += 1 + (int)stick.Push, new TypeConfig { OtherMode = ReplicaMode.Predicted, ForwardInputs = true }));
            GameClient<Stick> other = party.Join();
            party.Input = new Stick { Push = 9 };
            party.Server.Add(default(Word), party.Peer);
            party.Server.Add(default(Word));
            party.Play(120);
            var steps = new List<(int Rival, int Stray)>();
            other.OnStep((_, _) =>
            {
                LiveList<PredictedReplica<Word>> words = other.GetPredicted<Word>();
                True(!words[0].IsMine && !words[1].IsMine);
                steps.Add((words[0].State.Number, words[1].State.Number));
            });
            party.Play(10);
            Equal((10, 1), (steps[^1].Rival - steps[^2].Rival, steps[^1].Stray - steps[^2].Stray));
        }

        public static void AnOwnerInterpolatesATypeWithNoStep()
        {
            var config = new TypeConfig();
            using Party party = Party.Joined(game => game.AddType<Word>(config: config));
            Replica word = party.Server.Add(default(Word), party.Peer);
            party.Play();
            Equal((ReplicaMode.Interpolated, ReplicaMode.Default), (party.Server.Core.GetReplicaInfo(party.Peer.Id, word.Id).Mode, config.OwnerMode));
        }

        public static void OneReplicaLastsFromSpawnToDespawn()
        {
            using Party party = Party.Joined();
            var log = new List<string>();
            Replica<Chest>? seen = null;
            party.Client.OnSpawn<Chest>((chest, _) => log.Add($"spawn {(seen = chest).State.Coins}"));
            party.Client.OnChange<Chest>(nameof(Chest.Coins), (chest, before, after) => log.Add($"change {chest == seen} {before.Coins} {after.Coins}"));
            party.Client.OnDespawn<Chest>((chest, gone) => log.Add($"despawn {chest == seen} {chest.State.Coins} {gone.Departure}"));
            Replica<Chest> chest = party.Server.Add(new Chest { Coins = 1 });
            party.Play();
            (chest.State.Coins, chest.State.Position) = (2, 8);
            party.Play();
            True(party.Client.All<Chest>().Single() == seen && party.Client.Find(chest.Id) == seen && seen.State.Position == 8);
            party.Client.OnChange<Chest>(nameof(Chest.Position), (_, _, _) => True(false));
            chest.State.Coins = 3;
            party.Server.Remove(chest);
            party.Play();
            Equal("spawn 1, change True 1 2, despawn True 3 Despawned", string.Join(", ", log.Where(each => each != "change True 2 3")));
            True(!seen!.IsSpawned && party.Client.Find(chest.Id) is null && party.Client.All<Chest>().Count == 0);
        }

        public static void ALifeTooShortToBeDrawnHasBothItsStates()
        {
            // In a stall, a whole life passes between two of the client's frames.
            foreach (var (ticks, isStalled) in new[] { (1, false), (2, false), (1, true), (10, true) })
            {
                using Party party = Party.Joined();
                var log = new List<string>();
                party.Client.OnSpawn<Chest>((chest, _) => log.Add($"spawn {chest.State.Coins}"));
                party.Client.OnDespawn<Chest>((chest, _) => log.Add($"despawn {chest.State.Coins}"));
                party.Client.OnSpawn<Walker>((walker, _) => log.Add($"spawn {walker.State.Position}"));
                party.Client.OnDespawn<Walker>((walker, _) => log.Add($"despawn {walker.State.Position}"));
                var (chest, walker) = (party.Server.Add(new Chest { Coins = 5 }), party.Server.Add(new Walker { Position = 6 }, party.Peer));
                party.Play(ticks, withClients: !isStalled);
                party.Server.Remove(chest);
                party.Server.Remove(walker);
                party.Play(30, withClients: !isStalled);
                party.Play();
                Equal($"{ticks} {isStalled}: despawn 5, despawn 6, spawn 5, spawn 6", $"{ticks} {isStalled}: {string.Join(", ", log.OrderBy(each => each, StringComparer.Ordinal))}");
            }
        }

        public static void ALifeWithinAStallBeginsWithItsFirstState()
        {
            using Party party = Party.Joined();
            var log = new List<string>();
            party.Client.OnSpawn<Chest>((chest, _) => log.Add($"spawn {chest.State.Coins}"));
            party.Client.OnMessageTo<Word>((chest, _) => log.Add($"word {((Replica<Chest>)chest).State.Coins}"));
            party.Client.OnDespawn<Chest>((chest, _) => log.Add($"despawn {chest.State.Coins}"));
            Replica<Chest> chest = party.Server.Add(new Chest { Coins = 5 });
            party.Server.SendTo(chest, default(Word));
            party.Play(10, withClients: false);
            chest.State.Coins = 6;
            party.Server.Remove(chest);
            party.Play(30, withClients: false);
            party.Play();
            Equal("spawn 5, word 5, despawn 6", string.Join(", ", log));
        }

        public static void AFactoryHasTheGamesOwnObjectDrawnInto()
        {
            using Party party = Party.Joined();
            var (puppet, places) = (new Puppet(), new List<float>());
            party.Client.SetFactory<Chest>(chest => chest.State.Coins == 1 ? puppet : null);
            party.Client.OnSpawn<Chest>((chest, _) => places.Add(((Puppet)chest.Target!).X));
            party.Client.OnDespawn<Chest>((_, _) => places.Add(puppet.X));
            Replica<Chest> chest = party.Server.Add(new Chest { Position = 1, Coins = 1 });
            party.Play();
            chest.State.Position = 2;
            party.Play();
            places.Add(puppet.X);
            chest.State.Position = 3;
            party.Server.Remove(chest);
            party.Play();
            Equal("1 2 3", string.Join(' ', places));
        }

        public static void MineFollowsTheOwner()
        {
            using Party party = Party.Joined();
            Replica chest = party.Server.Add(default(Chest));
            foreach (GamePeer<Stick>? owner in new[] { null, party.Peer, null, party.Peer })
            {
                party.Server.SetOwner(chest, owner);
                party.Play();
                Equal((owner is null ? 0 : 1, chest.OwnerId), (party.Client.Mine<Chest>().Count, party.Client.All<Chest>()[0].OwnerId));
            }
            party.Server.Remove(chest);
            party.Play();
            Equal(0, party.Client.Mine<Chest>().Count);
        }

        public static void ManyEntitiesAreSteppedAndDrawn()
        {
            using Party party = Party.Joined();
            for (int i = 0; i < 100; i++)
            {
                party.Server.Add(new Walker { Position = i }, party.Peer);
            }
            party.Play();
            True(party.Client.Mine<Walker>().Count(each => each.State.Position == each.Id - 1 && each.State.Steps > 55) == 100);
        }

        public static void AReferenceResolvesToAReplica()
        {
            using Party party = Party.Joined();
            party.Server.Add(new Chest { Holder = party.Server.GetReference(party.Server.Add(default(Walker))) });
            party.Play();
            var (holder, walker) = (party.Client.All<Chest>()[0].State.Holder, party.Client.All<Walker>()[0]);
            True(party.Client.Resolve(holder) == walker && party.Client.GetReference(walker) == holder && party.Client.GetReference(null).IsNone);
        }

        public static void AConfirmedSpawnKeepsItsReplica()
        {
            foreach (bool isHosted in new[] { false, true })
            {
                using var party = new Party();
                GameServer<Stick> server = isHosted ? ((GameHost<Stick>)party.Add(party.Game.HostOver(party.Board.Plug(0)))).Server : party.Serve();
                GameClient<Stick> client = isHosted ? party.Client : party.Join();
                var (spawns, departures) = (new List<(Replica<Dart> Dart, uint Id, float Position)>(), new List<Departure>());
                ThrowDarts(server, client);
                client.OnSpawn<Dart>((dart, _) => spawns.Add((dart, dart.Id, dart.State.Position)));
                client.OnDespawn<Dart>((_, gone) => departures.Add(gone.Departure));
                party.Play(120);
                ulong corrections = client.Core.Stats.Corrections;
                party.Fire(30);
                True(spawns.Single().Id >= EntityIds.FirstProvisional && spawns[0].Position is >= 100 and <= 102, $"{isHosted} {spawns[0]}");
                True(spawns[0].Dart.Id == server.All<Dart>().Single().Id && client.Mine<Dart>().Single() == spawns[0].Dart && client.Find(spawns[0].Dart.Id) == spawns[0].Dart);
                True(spawns[0].Dart.State.Position > 120);
                party.Play();
                Equal((1, 1, corrections, 0), (spawns.Count, departures.Count, client.Core.Stats.Corrections, server.All<Dart>().Count));
                True(isHosted || departures[0] == Departure.Predicted);
            }
        }

        public static void ARefusedSpawnGoes()
        {
            using Party party = Party.Joined();
            var departures = new List<Departure>();
            party.Client.OnStep((stick, _) => (stick.Fire ? party.Client : null)?.Spawn(default(Dart)));
            party.Client.OnDespawn<Dart>((_, gone) => departures.Add(gone.Departure));
            party.Fire();
            Equal((Departure.Refused, 0), (departures.Single(), party.Client.All<Dart>().Count));
        }

        public static void AnEndThatNoHandlerHearsIsThrown()
        {
            using Party party = Party.Joined();
            party.Peer.Disconnect(text: "no shoes");
            Refused(ErrorCode.Disconnected, () => party.Play(), "no shoes");
            Refused(ErrorCode.Disconnected, () => party.Play(1), "no shoes");
            True(!party.Client.IsConnected);
            party.Client.Send(default(Word));
        }

        public static void ClosingFromAHandlerSaysGoodbyeAndThrowsNothing()
        {
            using var party = new Party();
            var log = new List<string>();
            party.Serve().OnLeave((_, cause) => log.Add(cause.Reason.ToString()));
            GameClient<Stick> client = party.Join();
            client.OnConnect(() => log.Add($"connected {client.IsConnected}"));
            client.OnConnect(client.Close);
            party.Play();
            Equal(("connected True, Closed", false), (string.Join(", ", log), client.IsConnected));
            client.Send(default(Word));
            Throws<ObjectDisposedException>(() => client.Update(), "GameClient");
        }

        public static void HandlersThatThrowInEveryFrameCutNoConnection()
        {
            using Party party = Party.Joined();
            int heard = 0, caught = 0;
            party.Client.OnMessage((Word _) => heard++);
            party.Client.OnStep((_, _) => throw new FormatException());
            party.Server.OnTick(() =>
            {
                party.Server.Broadcast(default(Word));
                throw new FormatException();
            });
            void Attempt(Action update)
            {
                try
                {
                    update();
                }
                catch (FormatException)
                {
                    caught++;
                }
            }
            for (int frame = 0; frame < 20 * 60; frame++)
            {
                party.Board.Now += 1.0 / 60;
                Attempt(() => party.Server.Update(party.Board.Now));
                Attempt(() => party.Client.Update(default, party.Board.Now));
            }
            True(caught > 30 * 60 && heard > 19 * 60 && party.Peer.IsConnected && party.Client.IsConnected);
        }

        public static void AGameMayHaveNoInput()
        {
            using var board = new Switchboard(0);
            var game = new NetGame<NoInput>();
            game.AddType((ref Word word, in NoInput _) => word.Number++);
            using GameServer<NoInput> server = game.ServeOver(board.Plug(0));
            using GameClient<NoInput> client = game.JoinOver(board.Plug(1));
            game.Dispose();
            server.OnJoin(peer => server.Add(default(Word), peer));
            for (; board.Now < 2; board.Now += 1 / 60.0)
            {
                client.Update(now: board.Now);
                server.Update(board.Now);
            }
            True(server.All<Word>()[0].State.Number > 100 && client.Mine<Word>()[0].State.Number > 100);
        }

        /// <summary>A shot throws a dart from 100, which flies to 160.</summary>
        private static void ThrowDarts(GameServer<Stick> server, GameClient<Stick> client)
        {
            server.OnInput((peer, stick) => (stick.Fire ? server : null)?.Add(new Dart { Position = 100 }, peer));
            server.OnTick(() => server.All<Dart>().Where(dart => dart.State.Position >= 160).ToList().ForEach(dart => server.Remove(dart)));
            client.OnStep((stick, _) =>
            {
                foreach (PredictedReplica<Dart> dart in client.GetPredicted<Dart>())
                {
                    True(dart.IsMine);
                    if (dart.State.Position >= 160)
                    {
                        client.Despawn(dart);
                    }
                }
                if (stick.Fire)
                {
                    client.Spawn(new Dart { Position = 100 });
                }
            });
        }
    }
}
