using System;
using System.Collections.Generic;
using System.Linq;
using static Netreckon.Tests.Check;
using static Netreckon.Tests.Party;

namespace Netreckon.Tests
{
    internal static class GameNetworkTests
    {
        public static void APassphraseJoinsAndAWrongOneIsThrownInWords()
        {
            using var party = new Party();
            GameServer<Stick> server = party.Add(party.Game.Serve(0, "sesame", Loopback));
            GameClient<Stick> client = party.Add(party.Game.Join(Loopback, server.Port, "sesame"));
            party.Play();
            Equal((true, 1u, Loopback, null), (client.IsConnected, party.Peer.Id, party.Peer.Info!.Value.Address, party.Peer.Key));
            party.Add(party.Game.Join(Loopback, server.Port, "barley"));
            Refused(ErrorCode.Disconnected, () => party.Play(), "the passphrase is wrong");
        }

        public static void AnotherGamesIdIsTurnedAway()
        {
            using Party party = new(gameId: 1), other = new(gameId: 2);
            party.Add(party.Game.Serve(0, GameAccess.Open, Loopback));
            party.Add(other.Game.Join(Loopback, party.Server.Port, GameAccess.Open));
            Refused(ErrorCode.Disconnected, () => party.Play(), "game_id");
        }

        public static void ATokensUserIsKeptUntilAfterItLeaves()
        {
            using var party = new Party(gameId: 5);
            byte[] key = NetTransport.MakeKey();
            GameServer<Stick> server = party.Add(party.Game.Serve(0, GameAccess.Tokens(key), Loopback));
            byte[] token = NetTransport.MakeToken(key, $"{Loopback}:{server.Port}", 77, new byte[] { 6 }, new TokenConfig { GameId = 5 });
            var leavers = new List<(ulong, byte)>();
            server.OnLeave((peer, _) => leavers.Add((peer.Info!.Value.UserId, peer.UserData.Span[0])));
            party.Add(party.Game.JoinWithToken(token));
            party.Play();
            party.Client.Close();
            party.Play(5);
            Equal((77ul, (byte)6), leavers.Single());
            Refused(ErrorCode.InvalidArgument, () => party.Game.Join(Loopback, server.Port, GameAccess.Tokens(key)), "JoinWithToken");
        }

        public static void ClosingSaysGoodbyeAndFreesThePort()
        {
            using var party = new Party();
            int port = party.Add(party.Game.Serve(0, GameAccess.Open, Loopback)).Port;
            Refused(ErrorCode.Network, () => party.Game.Host(port, GameAccess.Open, Loopback));
            party.Add(party.Game.Join(Loopback, port, GameAccess.Open));
            party.Play();
            party.Server.Close();
            Refused(ErrorCode.Disconnected, () => party.Play(5), "closed");
            party.Add(party.Game.Serve(port, GameAccess.Open, Loopback));

            using Party carried = Joined();
            carried.Server.Close();
            Refused(ErrorCode.Disconnected, () => carried.Play(10), "closed");
        }

        public static void ASimulatedLinkDelaysBothDirectionsAndCanChange()
        {
            using var party = new Party();
            party.Add(party.Game.Serve(0, GameAccess.Open, Loopback));
            party.Add(party.Game.Join(Loopback, party.Server.Port, GameAccess.Open));
            foreach (var config in new[] { new LinkConfig { DelaySeconds = 0.1, Seed = 8 }, new LinkConfig { DelaySeconds = 0.2 } })
            {
                party.Client.SimulateLink(config);
                party.Play(600);
                Near(2 * config.DelaySeconds, party.Client.Core.Stats.RoundTripSeconds, 0.05);
            }
            using Party carried = Joined();
            Refused(ErrorCode.InvalidState, () => carried.Server.SimulateLink(new LinkConfig()), "carrier");
        }

        public static void AHostPlaysAsClientZeroWithItsGuests()
        {
            foreach (bool isCarried in new[] { false, true })
            {
                using var party = new Party();
                GameClient<Stick> host = party.Add(isCarried ? party.Game.HostOver(party.Board.Plug(0)) : party.Game.Host(0, GameAccess.Open, Loopback));
                GameClient<Stick> guest = isCarried ? party.Join() : party.Add(party.Game.Join(Loopback, party.Server.Port, GameAccess.Open));
                party.Server.OnJoin(peer => party.Server.Add(default(Walker), peer));
                party.Input = new Stick { Push = 1 };
                party.Play(120);
                Equal(("0 1", null, 0u, 1u), (string.Join(' ', party.Server.Peers.Select(peer => peer.Id)), party.Peer.Info, host.Mine<Walker>().Single().OwnerId, guest.Mine<Walker>().Single().OwnerId));
                Equal(4, host.All<Walker>().Concat(guest.All<Walker>()).Count(walker => walker.State.Position > 60));
                Equal(isCarried, host.Transport is null);
                Refused(ErrorCode.InvalidState, () => party.Server.Update(party.Board.Now), "host");
                host.Close();
                True(party.Server.IsClosed);
                Refused(ErrorCode.Disconnected, () => party.Play(10), "closed");
            }
        }

        public static void AHostsServerMayCloseBothOrSendItsPlayerAway()
        {
            using var party = new Party();
            GameClient<Stick> host = party.Add(party.Game.HostOver(party.Board.Plug(0)));
            GameClient<Stick> guest = party.Join();
            var told = new List<string>();
            host.OnDisconnect(cause => told.Add(cause.Text));
            party.Play();
            party.Peer.Disconnect(text: "watch only");
            party.Play();
            Equal(("watch only", true, 1), (told.Single(), guest.IsConnected, party.Server.Peers.Count));
            party.Server.OnTick(party.Server.Close);
            party.Play(2);
            True(host.IsClosed);
            Throws<ObjectDisposedException>(() => _ = host.Core.Stats);
        }

        public static void NoTickFollowsTheOneThatClosesTheServer()
        {
            using var party = new Party();
            GameServer<Stick> server = party.Game.ServeOver(party.Board.Plug(0));
            int ticks = 0;
            server.Update(0);
            server.OnTick(() => ticks++);
            server.OnTick(server.Close);
            server.Update(0.2);
            Equal(1, ticks);
        }

        public static void AMismatchIsToldInTheSameWordsOverACarrier()
        {
            var told = new List<Disconnection>();
            foreach (bool isCarried in new[] { false, true })
            {
                using Party party = new(), other = new(game => game.AddType<Word>());
                party.Add(isCarried ? party.Game.ServeOver(party.Board.Plug(0)) : party.Game.Serve(0, GameAccess.Open, Loopback));
                party.Add(isCarried ? other.Game.JoinOver(party.Board.Plug(1)) : other.Game.Join(Loopback, party.Server.Port, GameAccess.Open)).OnDisconnect(told.Add);
                party.Play();
            }
            Equal((2, DisconnectReason.Mismatch, told[0].Text), (told.Count, told[1].Reason, told[1].Text));
            True(told[1].Text.Length > 0);
        }

        public static void AFullOrSilentServerIsNamed()
        {
            using Party party = Joined(config: new ServerConfig { MaxClients = 1 });
            GameClient<Stick> late = party.Join();
            Refused(ErrorCode.Disconnected, () => party.Play(), "full");
            late.Close();
            Refused(ErrorCode.Disconnected, () => Enumerable.Range(20, 200).ToList().ForEach(tenths => party.Client.Update(now: 10 + tenths / 10.0)), "timed out");
        }

        public static void NoiseFromACarrierDisturbsNobody()
        {
            using Party party = Joined();
            var (stranger, random) = (party.Board.Plug(5), new Random(3));
            foreach (int length in new[] { 0, 1, 20, 1200, 3000 })
            {
                var noise = new byte[length];
                random.NextBytes(noise);
                stranger.Send(0, noise);
                stranger.Send(901, noise);
            }
            party.Play();
            Equal((true, 901ul, 0, 5ul), (party.Client.IsConnected, party.Server.Peers.Single().Key, party.Server.Port, party.Server.Core.Stats.RefusedPackets));
        }

        public static void AFloodIsReadOverSeveralUpdates()
        {
            using var party = new Party();
            var flood = new Flood { Unread = 20_000 };
            party.Add(party.Game.ServeOver(flood));
            party.Play(1);
            Equal(20_000 - 16_384, flood.Unread);
            party.Play(1);
            Equal(0, flood.Unread);
        }

        public static void ACarriersKeysAreBoundedAndSilentOnesForgotten()
        {
            using Party party = Joined(config: new ServerConfig { MaxClients = 2 });
            for (ulong key = 10_000; key < 11_100; key++)
            {
                party.Board.Plug(key).Send(0, new byte[1]);
                party.Play(key % 100 == 0 ? 1 : 0);
            }
            party.Play(10);
            GameClient<Stick> late = party.Join();
            party.Play(4 * 60);
            Equal((1025ul, false), (party.Server.Core.Stats.RefusedPackets, late.IsConnected));
            party.Play(2 * 60);
            Equal((true, 1027u), (late.IsConnected, party.Server.Peers[1].Id));

            // A client that is connected outlasts that silence.
            party.Play(6 * 60, withClients: false);
            party.Play();
            Equal("1 1027", string.Join(' ', party.Server.Peers.Where(peer => party.Server.Core.GetConnectionStats(peer.Id).PacketsReceived > 60).Select(peer => peer.Id)));
        }

        private sealed class Flood : IDatagramCarrier
        {
            private readonly byte[] noise = { 255 };

            public int Unread { get; set; }

            public void Send(ulong peer, ReadOnlySpan<byte> datagram)
            {
            }

            public bool TryReceive(out ulong peer, out ReadOnlySpan<byte> datagram)
            {
                peer = 1;
                datagram = noise;
                return Unread > 0 && Unread-- > 0;
            }
        }
    }
}
