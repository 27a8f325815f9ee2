using System;
using System.Collections.Generic;
using System.Linq;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class GameServerTests
    {
        public static void SteadyFramesMakeNoGarbage() => Equal(0, SteadyGameFrames.Garbage(100));

        public static void ATickRunsInItsOrder()
        {
            var log = new List<string>();
            using Party party = Party.Joined(game => game.AddType((ref Word word, in Stick stick) => log.Add($"step{word.Number}"),
                new TypeConfig { OwnerMode = ReplicaMode.Interpolated }));
            party.Server.Add(new Word { Number = 0 });
            party.Server.Add(new Word { Number = 1 }, party.Peer);
            party.Server.OnTick(() => log.Add("tick"));
            party.Server.OnShot((_, _) => log.Add("shot"));
            party.Server.OnInput((_, _) => log.Add("input"));
            party.Server.OnMessage<Word>((_, _) => log.Add("message"));
            party.Client.Send(default(Word));
            party.Fire();
            string text = string.Join(' ', log);
            True(text.Contains("tick message step1 input", StringComparison.Ordinal), text);
            True(text.Contains("tick step1 input shot step0 tick step1 input step0 tick", StringComparison.Ordinal), text);
        }

        public static void TheOwnersInputStepsAnEntityAndOthersGetNone()
        {
            using Party party = Party.Joined();
            var (owned, stray) = (party.Server.Add(default(Walker), party.Peer), party.Server.Add(default(Walker)));
            party.Input = new Stick { Push = 2 };
            party.Play();
            Equal((2f, 0f, owned.State.Steps), (party.Peer.Input.Push, stray.State.Position, stray.State.Steps));
            True(owned.State.Position > 100 && stray.State.Steps >= 59);
            True(party.Peer.Owned<Walker>().Single() == owned && party.Server.OwnerOf(owned) == party.Peer && party.Server.OwnerOf(stray) is null);
        }

        public static void OnlyATypeWithAStepIsRoundedInPlace()
        {
            using Party party = Party.Joined();
            var (walker, chest) = (party.Server.Add(new Walker { Position = 1.1f }), party.Server.Add(new Chest { Position = 1.1f }));
            party.Play();
            True(walker.State.Position is 1 or 1.25f);
            Equal((1.1f, 1f), (chest.State.Position, party.Client.All<Chest>()[0].State.Position));
        }

        public static void TheGamesOwnObjectsAreSteppedAndSynced()
        {
            using Party party = Party.Joined();
            var (walker, chest) = (new Puppet { X = 5.1f }, new Puppet());
            True(party.Server.Add<Walker>(walker, party.Peer).Target == walker);
            party.Server.Add<Chest>(chest).State.Coins = 3;
            chest.X = 40;
            party.Input = new Stick { Push = 1 };
            party.Play();
            True(walker.X > 50 && walker.X % 0.25f == 0);
            Equal((40f, 3), (party.Client.All<Chest>()[0].State.Position, party.Client.All<Chest>()[0].State.Coins));
        }

        public static void AnOwnerWithAuthorityIsReadBackAndNotStepped()
        {
            using Party party = Party.Joined();
            var puppet = new Puppet();
            Replica<Glider> glider = party.Server.Add<Glider>(puppet);
            (glider.State.Secret, puppet.X) = (7, 1000);
            party.Server.SetOwner(glider, party.Peer);
            party.Server.OnTick(() => Equal(party.Server.Core.GetState<Glider>(glider.Id).Position, puppet.X));
            party.Input = new Stick { Push = 1 };
            party.Play();
            party.Input = default;
            party.Play();
            True(puppet.X > 1030);
            Equal((party.Client.Mine<Glider>()[0].State.Position, 7), (puppet.X, glider.State.Secret));
            puppet.X = -5;
            party.Server.Teleport(glider);
            party.Play();
            Equal((-5f, -5f), (puppet.X, party.Client.Mine<Glider>()[0].State.Position));
        }

        public static void AnEntityThatChangesHandsTakesThatTicksStepAsIfItHadNot()
        {
            using Party party = Party.Joined();
            party.Join();
            party.Input = new Stick { Push = 2 };
            party.Play();
            Replica<Walker> ball = party.Server.Add(default(Walker));
            var (random, steps, position) = (new Random(2), 0, 0f);
            party.Server.OnInput((_, _) => party.Server.SetOwner(ball, party.Server.Peers.ElementAtOrDefault(random.Next(3))));
            party.Server.OnTick(() =>
            {
                Equal((++steps, position), (ball.State.Steps, ball.State.Position));
                position += party.Server.OwnerOf(ball)?.Input.Push ?? 0;
            });
            party.Play();
            True(position > 40);
        }

        public static void ATicksEventsSeeWhatAnOwnerWithAuthorityLastSaid()
        {
            using Party party = Party.Joined();
            Replica<Glider> glider = party.Server.Add(default(Glider), party.Peer);
            var matches = new List<bool>();
            party.Server.OnMessage<Word>((_, _) => matches.Add(party.Server.Core.GetState<Glider>(glider.Id).Position == glider.State.Position));
            party.Input = new Stick { Push = 1 };
            for (int frame = 0; frame < 60; frame++)
            {
                party.Client.Send(default(Word));
                party.Play(1);
            }
            True(matches.Count > 20 && !matches.Contains(false) && glider.State.Position > 20);
        }

        public static void AShotsHandlerNeedsAnInputWithAShot()
        {
            using var board = new Switchboard(0);
            using var game = new NetGame<Word>();
            using GameServer<Word> server = game.ServeOver(board.Plug(0));
            Refused(ErrorCode.InvalidState, () => server.OnShot((_, _) => { }), "InputRole.Shot");
        }

        public static void IdsRiseFromOneAndAreNotUsedAgain()
        {
            using Party party = Party.Joined();
            Replica first = party.Server.Add(default(Chest));
            EntityReference reference = party.Server.GetReference(first);
            True(party.Server.Find(1) == first && party.Server.Resolve(reference) == first);
            Equal((true, false), (party.Server.Remove(first), party.Server.Remove(first)));
            Equal((1u, 2u), (first.Id, party.Server.Add(default(Walker)).Id));
            True(party.Server.Find(1) is null && party.Server.Resolve(reference) is null && party.Server.GetReference(first).IsNone);
            Refused(ErrorCode.NotFound, () => party.Server.Teleport(first), "removed");
        }

        public static void AnObjectMayRemoveEntitiesAsItIsRead()
        {
            using Party party = Party.Joined();
            var puppet = new Puppet();
            var (before, self, after) = (party.Server.Add(default(Chest)), party.Server.Add<Chest>(puppet), party.Server.Add(new Chest { Coins = 9 }));
            puppet.WhenRead = () => _ = party.Server.Remove(before) | party.Server.Remove(self);
            party.Play();
            Equal((after.Id, 9), (party.Client.All<Chest>().Single().Id, party.Client.All<Chest>()[0].State.Coins));
        }

        public static void AStateThatCannotBeSentIsRefusedButMayBeRemoved()
        {
            using Party party = Party.Joined();
            Refused(ErrorCode.InvalidArgument, () => party.Server.Add(new Chest { Position = float.NaN }), "Position");
            Replica<Chest> chest = party.Server.Add(default(Chest));
            chest.State.Position = float.NaN;
            True(party.Server.Remove(chest));
            party.Play();
            Equal((1u, 0), (chest.Id, party.Server.All<Chest>().Count));
        }

        public static void WhatALeaverStillOwnsIsRemoved()
        {
            using Party party = Party.Joined();
            GamePeer<Stick> peer = party.Peer;
            var (kept, lost) = (party.Server.Add(default(Walker), peer), party.Server.Add(default(Chest), peer));
            var causes = new List<(DisconnectReason, uint, string, bool)>();
            party.Server.OnLeave((_, _) => party.Server.SetOwner(kept, null));
            party.Server.OnLeave((leaver, cause) => causes.Add((cause.Reason, cause.Code, cause.Text, leaver.Owned<Chest>().Contains(lost))));
            party.Client.Core.Disconnect(4, "bedtime");
            party.Client.Close();
            party.Play();
            Equal((DisconnectReason.Closed, 4u, "bedtime", true), causes.Single());
            Equal((true, false, false, 0), (kept.IsSpawned, lost.IsSpawned, peer.IsConnected, party.Server.Peers.Count));

            // None of this may throw, and a late gift goes the way of the rest.
            peer.Send(default(Word));
            peer.Disconnect();
            Replica late = party.Server.Add(default(Chest), peer);
            party.Play(2);
            True(!late.IsSpawned);
        }

        public static void AHandlerMayDisconnectThePeerThatItRunsFor()
        {
            foreach (bool usesCore in new[] { false, true })
            {
                using Party party = Party.Joined();
                var causes = new List<(uint, string)>();
                party.Client.OnDisconnect(cause => causes.Add((cause.Code, cause.Text)));
                party.Server.OnShot((_, _) => True(false));
                party.Server.OnInput((peer, _) => (usesCore ? () => party.Server.Core.Disconnect(peer.Id, 3, "idle") : new Action(() => peer.Disconnect(3, "idle")))());
                party.Play();
                Equal(((3u, "idle"), 0), (causes.Single(), party.Server.Peers.Count));
            }
        }

        public static void APeerThatIsSentAwayLeavesPeersAtOnce()
        {
            foreach (bool isFoundBySend in new[] { false, true })
            {
                using Party party = Party.Joined();
                party.Join().OnDisconnect(_ => { });
                party.Play();
                var (log, victim) = (new List<string>(), party.Server.Peers[1]);
                party.Server.Add(default(Chest), victim);
                party.Server.OnLeave((peer, _) => log.Add($"left {peer.Id} with {peer.Owned<Chest>().Count}"));
                party.Server.OnTick(() =>
                {
                    foreach (GamePeer<Stick> peer in party.Server.Peers)
                    {
                        if (isFoundBySend && victim.IsConnected)
                        {
                            party.Server.Core.Disconnect(victim.Id);
                            victim.Send(default(Word));
                        }
                        else
                        {
                            victim.Disconnect();
                        }
                        party.Server.Core.ClearView(peer.Id);
                        log.Add($"view {peer.Id}");
                    }
                });
                party.Play(10);
                Equal(("view 1, left 2 with 1, view 1, view 1", 0), (string.Join(", ", log.Take(4)), party.Server.All<Chest>().Count));
            }
        }

        public static void WhatAnInputAddsIsSteppedByTheLaterInputsOfItsTick()
        {
            using Party party = Party.Joined(config: new ServerConfig { MissingInput = MissingInput.Wait });
            Replica<Walker>? walker = null;
            var (inputsSince, ticksSince) = (0, 0);
            party.Server.OnInput((peer, stick) =>
            {
                inputsSince += walker is null ? 0 : 1;
                walker ??= stick.Push > 0 ? party.Server.Add(default(Walker), peer) : null;
            });
            party.Server.OnTick(() => ticksSince += walker is null ? 0 : 1);
            // The client stalls, and the server then catches up on its inputs.
            party.Play(20, withClients: false);
            party.Input = new Stick { Push = 1 };
            party.Play();
            True(inputsSince > ticksSince);
            Equal(inputsSince, walker!.State.Steps);
        }

        public static void PeersThatLeaveTogetherAreAllGoneFromPeers()
        {
            using Party party = Party.Joined();
            GameClient<Stick> second = party.Join();
            party.Play();
            string left = "";
            party.Server.OnLeave((_, _) => left += party.Server.Peers.Count);
            party.Client.Close();
            second.Close();
            party.Play();
            Check.Equal("00", left);
        }

        public static void APeerWhoseBacklogIsFullIsDisconnected()
        {
            using Party party = Party.Joined(config: new ServerConfig { MaxMessages = 4 });
            string? told = null;
            party.Client.OnDisconnect(cause => told = cause.Text);
            party.Server.OnInput((peer, _) =>
            {
                for (int i = 0; i < 10; i++)
                {
                    peer.Send(default(Word));
                }
                // The handler can still ask about it.
                Equal(4ul, party.Server.Core.GetConnectionStats(peer.Id).WaitingMessages);
                Equal(0, party.Server.Peers.Count);
            });
            party.Play();
            True(party.Server.Peers.Count == 0 && told!.Contains("backlog", StringComparison.Ordinal), told!);
        }

        public static void AMessageEndsAPause()
        {
            using Party party = Party.Joined();
            int ticks = 0;
            party.Server.Core.SetTimeScale(0);
            party.Play(5);
            party.Server.OnTick(() => ticks++);
            party.Server.OnMessage<Word>((_, _) => party.Server.Core.SetTimeScale(1));
            party.Play();
            Equal(0, ticks);
            party.Client.Send(default(Word));
            party.Play();
            True(ticks > 30);
        }

        public static void JoinRequestsAndLevelsComeAsEvents()
        {
            using var party = new Party();
            GameServer<Stick> server = party.Serve(new ServerConfig { ApproveClients = true });
            GameClient<Stick> client = party.Join(new byte[] { 42 }, new ClientConfig { LoadsLevels = true });
            var kinds = new List<EventKind>();
            server.OnEvent((happened, bytes) =>
            {
                kinds.Add(happened.Kind);
                if (happened.Kind == EventKind.JoinRequest && bytes[0] == 42)
                {
                    server.Core.Accept(happened.Client, happened.Request);
                }
            });
            client.OnEvent((happened, _) => True(happened.Kind != EventKind.Level || client.Core.MarkReady() == Outcome.Ok));
            party.Play();
            Replica old = server.Add(default(Walker), party.Peer);
            party.Play();
            server.BeginLevel(2);
            party.Play();
            Equal("JoinRequest Connected Ready", string.Join(' ', kinds));
            Equal((false, 0, 0), (old.IsSpawned, party.Peer.Owned<Walker>().Count, client.All<Walker>().Count));
        }

        public static void AClientWithNoHelloIsToldThatItWasRefused()
        {
            using var party = new Party();
            GameServer<Stick> server = party.Serve(new ServerConfig { ApproveClients = true });
            DisconnectReason? reason = null;
            party.Join().OnDisconnect(end => reason = end.Reason);
            server.OnEvent((happened, _) => server.Core.Refuse(happened.Client, happened.Request));
            party.Play();
            True(reason == DisconnectReason.Refused, $"{reason}");
        }

        public static void AHandlersExceptionComesOutAndTheGameGoesOn()
        {
            using Party party = Party.Joined();
            Replica<Walker> walker = party.Server.Add(default(Walker));
            IDisposable faulty = party.Server.OnTick(() => party.Server.Update(party.Board.Now));
            Refused(ErrorCode.InvalidState, () => party.Play(), "own handlers");
            faulty.Dispose();
            faulty.Dispose();
            party.Play();
            True(walker.State.Steps > 50 && party.Client.IsConnected);
        }

        public static void RunEndsWhenAHandlerCloses()
        {
            using var party = new Party();
            foreach (GameServer<Stick> server in new[] { party.Serve(), party.Game.Serve(0, GameAccess.Open, Party.Loopback) })
            {
                Replica<Walker> walker = server.Add(default(Walker));
                server.OnTick(() => (walker.State.Steps == 3 ? server : null)?.Close());
                server.Run();
                True(server.IsClosed && walker.State.Steps >= 3 && !server.Remove(walker));
                Throws<ObjectDisposedException>(() => server.Update(), "GameServer");
                Throws<ObjectDisposedException>(() => _ = server.Core.Stats);
            }
        }

        public static void MistakesAreNamed()
        {
            using Party party = Party.Joined(), other = Party.Joined();
            Replica chest = party.Server.Add(default(Chest));
            party.Play();
            Refused(ErrorCode.NotFound, () => party.Server.Add(default(Word)), "Word was not declared with AddType");
            Refused(ErrorCode.NotFound, () => party.Peer.Send(default(Chest)), "Chest was not declared with AddMessage");
            Refused(ErrorCode.NotFound, () => party.Client.OnSpawn<Word>((_, _) => { }), "AddType");
            Refused(ErrorCode.AlreadyExists, () => party.Game.AddType<Chest>(), "Chest");
            Refused(ErrorCode.AlreadyExists, () => party.Game.AddMessage<Word>(), "Word");
            Throws<ArgumentOutOfRangeException>(() => party.Game.AddMessage<Dart>(channel: 4), "channel");
            Throws<ArgumentOutOfRangeException>(() => party.Game.AddMessage<Dart>((Delivery)9), "delivery");
            Throws<ArgumentException>(() => party.Server.SetOwner(chest, other.Peer), "another server's");
            Throws<ArgumentException>(() => other.Server.Remove(chest), "another server's");
            Throws<ArgumentException>(() => party.Server.Remove(party.Client.All<Chest>()[0]), "a client's");
            Throws<ArgumentException>(() => party.Client.IsMine(chest), "a server's");
            Throws<ArgumentException>(() => party.Client.OnChange<Chest>("Gold", (_, _, _) => { }), "Gold");
            Throws<ArgumentOutOfRangeException>(() => party.Server.Wait(double.NaN));
        }
    }
}
