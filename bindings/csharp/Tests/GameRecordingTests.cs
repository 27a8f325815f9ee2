using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>The game layer's recordings, viewers and clips.</summary>
    internal static class GameRecordingTests
    {
        private const string Story = "spawn coins7 word8 word9 to5 despawn";

        private static RecorderConfig ShortChunks => new() { ChunkSeconds = 1 };

        public static void AnUpdateThatThrowsStillWritesTheRecording()
        {
            using ScratchFile match = new();
            using var party = Party.Joined();
            party.Server.StartRecording(match.Path, ShortChunks);
            party.Server.OnTick(() => throw new FormatException("slip"));
            for (int frame = 0; frame < 100; frame++)
            {
                party.Board.Now += 1.0 / 30;
                Throws<FormatException>(() => party.Server.Update(party.Board.Now), "slip");
            }
            True(match.Size > 0);
        }

        public static void ARecordingRunsTheSameHandlersAcrossSeeks()
        {
            using ScratchFile match = new(), view = new();
            using var party = Party.Joined();
            List<string> live = Watch(party.Client);
            party.Server.AddMarker(1, "too early");
            party.Server.StartRecording(match.Path, ShortChunks);
            party.Client.StartRecording(view.Path, ShortChunks);
            Refused(ErrorCode.InvalidState, () => party.Server.StartRecording(view.Path), "already");
            party.Server.AddMarker(2, "goal");
            party.Client.AddMarker(2, "goal");
            long withChest = Act(party);
            Equal(Story, string.Join(' ', live));
            True(party.Server.IsRecording && match.Size > 0);
            party.Server.StopRecording();
            party.Client.Close();
            True(!party.Server.IsRecording && !party.Client.IsRecording);

            foreach (ScratchFile file in new[] { match, view })
            {
                using GameViewer<Stick> viewer = party.Game.PlayFile(file.Path);
                viewer.AddMarker();
                True(viewer.Recording.GetMarkers().Single() is { Code: 2, Text: "goal" });
                List<string> log = Watch(viewer);
                double now = PlayToTheEnd(viewer);
                Equal(Story, string.Join(' ', log));

                log.Clear();
                viewer.SetSpeed(0);
                foreach (long moment in new[] { withChest + 10, withChest + 11 })
                {
                    viewer.Seek(moment);
                    viewer.Update(now: now);
                    Equal(5, viewer.All<Chest>().Single().State.Position);
                }
                viewer.StepRecording(600);
                viewer.Update(now: now);
                Equal("found cleared found coins7 word8 word9 to5 despawn", string.Join(' ', log));
                viewer.Close();
                Throws<ObjectDisposedException>(() => viewer.Recording.GetMarkers());
            }
        }

        public static void WhatIsMineIsTheFollowedPlayers()
        {
            using var stream = new MemoryStream();
            using var party = new Party();
            party.Add(party.Game.HostOver(party.Board.Plug(0)));
            party.Join();
            party.Server.OnJoin(peer => party.Server.Add(new Walker { Position = peer.Id }, owner: peer));
            party.Server.Add(new Chest());
            party.Play();
            party.Server.StartRecording(stream, ShortChunks, leaveOpen: true);
            party.Play(90);
            True(stream.Length > 0, "a host's update writes for its server");
            party.Client.Close();

            using var recording = Recording.Load(stream.ToArray());
            using GameViewer<Stick> viewer = party.Game.Play(recording);
            viewer.Seek(recording.Info.LastTick);
            foreach (uint player in new uint[] { ClientId.None, 1, 0, ClientId.None })
            {
                viewer.Follow(player);
                viewer.Update(now: 0);
                True(viewer.All<Walker>().Count == 2 && viewer.All<Chest>().Count == 1 && viewer.Mine<Chest>().Count == 0);
                Equal(player, viewer.Mine<Walker>().Select(mine => (uint)mine.State.Position).DefaultIfEmpty(ClientId.None).Single());
            }
            viewer.Wait(0);
            Refused(ErrorCode.InvalidState, () => viewer.SimulateLink(new LinkConfig()), "viewer");
        }

        public static void AClipPlaysWhileTheMatchGoesOn()
        {
            using var party = new Party();
            using GameClient<Stick> old = party.Join();
            Refused(ErrorCode.InvalidState, () => old.OnClip(_ => { }), "AddClips");
            Throws<ArgumentOutOfRangeException>(() => party.Game.AddClips(121));
            party.Game.AddClips();
            party.Serve();
            var clips = new List<Recording>();
            party.Join().OnClip(clips.Add);
            party.Play();
            (GamePeer<Stick> shooter, GamePeer<Stick> victim) = (party.Peer, party.Server.Peers[1]);
            Replica<Walker> walker = party.Server.Add(new Walker(), owner: shooter);
            party.Input = new Stick { Push = 0.75f };
            party.Play(120);
            Act(party);
            float shotFrom = walker.State.Position;
            True(victim.TrySendClip(shooter, out _));
            party.Server.Core.SendMessage(victim.Id, Library.ClipMessageType, new byte[9]);
            party.Play();

            using Recording clip = clips.Single();
            using GameViewer<Stick> killCam = party.Game.Play(clip);
            List<string> log = Watch(killCam);
            PlayToTheEnd(killCam);
            Equal(Story, string.Join(' ', log));
            Near(shotFrom, killCam.Mine<Walker>().Single().State.Position, 4);

            for (int chest = 0; chest < 300; chest++)
            {
                party.Server.Add(new Chest { Coins = chest });
            }
            party.Play();
            True(!shooter.TrySendClip(victim, out NetreckonException? error) && error.Code == ErrorCode.Limit && shooter.IsConnected);
            victim.Disconnect();
            True(!victim.TrySendClip(shooter, out error) && error.Code == ErrorCode.Disconnected);
        }

        public static void AFullDiskStopsTheRecordingAndNotTheMatch()
        {
            using var party = Party.Joined();
            using FrailStream first = new(), second = new() { IsBroken = true };
            party.Server.StartRecording(first, ShortChunks);
            party.Play(90);
            first.IsBroken = true;
            Throws<IOException>(() => party.Play(), "full");
            using var saved = Recording.Load(first.ToArray());
            True(saved.Info.Chunks == 1 && !party.Server.IsRecording && !first.CanWrite);

            var causes = new List<string>();
            party.Server.OnRecordingFailed(error => causes.Add(error.Message));
            party.Server.StartRecording(second, ShortChunks);
            party.Play(180);
            True(causes.Single() == "the disk is full" && party.Peer.IsConnected);
        }

        public static void RecordingAndPlayingAFileMakeNoGarbage()
        {
            using var file = new ScratchFile();
            using var game = new NetGame<Stick>();
            using var board = new Switchboard(0);
            game.AddType<Walker>(Party.Walk);
            using GameHost<Stick> host = game.HostOver(board.Plug(0));
            host.Server.OnJoin(peer => host.Server.Add(new Walker(), owner: peer));
            host.Server.StartRecording(file.Path, ShortChunks);
            Equal(0, Garbage(host));
            host.Close();
            using GameViewer<Stick> viewer = game.PlayFile(file.Path);
            Equal(0, Garbage(viewer));
            True(viewer.All<Walker>()[0].State.Position > 500);
        }

        /// <summary>The bytes of six seconds' frames, and so of six chunks, after four to warm up.</summary>
        private static long Garbage(GameClient<Stick> client)
        {
            long before = 0;
            for (int frame = 0; frame < 600; frame++)
            {
                before = frame == 240 ? GC.GetAllocatedBytesForCurrentThread() : before;
                client.Update(new Stick { Push = 1 }, frame / 60.0);
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        /// <summary>Sets a game's own handlers, which cannot tell a live client from a viewer.</summary>
        private static List<string> Watch(GameClient<Stick> client)
        {
            var log = new List<string>();
            client.OnConnect(() => client.Send(new Word()));
            client.OnSpawn<Chest>((_, netEvent) => log.Add(netEvent.Repeated ? "found" : "spawn"));
            client.OnDespawn<Chest>((_, netEvent) => log.Add(netEvent.Repeated ? "cleared" : "despawn"));
            client.OnChange<Chest>(nameof(Chest.Coins), (_, _, after) => log.Add($"coins{after.Coins}"));
            client.OnMessage<Word>(word => log.Add($"word{word.Number}"));
            client.OnMessageTo<Word>((chest, _) => log.Add($"to{((Replica<Chest>)chest).State.Position}"));
            return log;
        }

        /// <summary>Plays the story out, and gives the tick at which the chest is added.</summary>
        private static long Act(Party party)
        {
            party.Play(20);
            long tick = party.Server.Core.Stats.Tick;
            Replica<Chest> chest = party.Server.Add(new Chest { Position = 5 });
            party.Play(40);
            chest.State.Coins = 7;
            party.Play(20);
            party.Server.Broadcast(new Word { Number = 8 });
            party.Play(20);
            party.Server.SendTo(chest, new Word { Number = 9 });
            party.Play(20);
            party.Server.Remove(chest);
            party.Play(40);
            return tick;
        }

        private static double PlayToTheEnd(GameViewer<Stick> viewer)
        {
            double now = 0;
            while (now < 10 && !viewer.ViewerStats.Ended)
            {
                viewer.Update(now: now += 1 / 60.0);
            }
            True(viewer.ViewerStats.Ended && viewer.IsConnected);
            return now;
        }
    }
}
