using System;
using System.Runtime.CompilerServices;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class TransportTests
    {
        private const string Loopback = "127.0.0.1";

        public static void APassphraseLetsAClientInUntilItsTransportIsDisposedOf()
        {
            using var ends = new Ends(server => NetTransport.Listen(server, Loopback, 0, "sesame", new TransportConfig { FirstClient = 40 }));
            ends.Dial(NetTransport.Connect(ends.Client, Loopback, ends.Port, "sesame"));
            Equal((ClientState.Connected, 40u, 1ul), (ends.Client.Stats.State, ends.Client.Stats.ClientId, ends.Listener.Stats.Peers));
            True(ends.Listener.TryGetPeer(40, out PeerInfo info));
            Equal((Loopback, ends.Dialer.Stats.Port), (info.Address, info.Port));
            ends.Dialer.Dispose();
            ends.Listener.Receive(ends.Now);
            Equal((0ul, true, info.Port), (ends.Listener.Stats.Peers, ends.Listener.TryGetPeer(40, out PeerInfo left), left.Port));
            True(!ends.Listener.TryGetPeer(41, out _));
        }

        public static void AWrongPassphraseIsDenied()
        {
            using var ends = new Ends(server => NetTransport.Listen(server, Loopback, 0, "sesame"));
            ends.Dial(NetTransport.Connect(ends.Client, Loopback, ends.Port, "barley"));
            True(ends.Client.TryNextEvent(out NetEvent ended, out _, out string text));
            Equal((DisconnectReason.Denied, "the passphrase is wrong"), (ended.Reason, text));
        }

        public static void ATokenCarriesItsUserToTheServer()
        {
            byte[] key = NetTransport.MakeKey();
            using var ends = new Ends(server => NetTransport.ListenForTokens(server, Loopback, 0, key, config: new TransportConfig { GameId = 5 }));
            byte[] token = NetTransport.MakeToken(key, $"{Loopback}:{ends.Port}", 77, new byte[] { 1, 2 }, new TokenConfig { GameId = 5 });
            ends.Dial(NetTransport.ConnectWithToken(ends.Client, token));
            var userData = new byte[] { 9, 9, 9 };
            True(ends.Listener.TryGetPeer(1, out PeerInfo info, userData));
            Equal((77ul, "01-02-00"), (info.UserId, BitConverter.ToString(userData)));
            True(!key.AsSpan().SequenceEqual(NetTransport.MakeKey()));
        }

        public static void ATokenOfAnotherKeyIsDenied()
        {
            using var ends = new Ends(server => NetTransport.ListenForTokens(server, Loopback, 0, NetTransport.MakeKey()));
            ends.Dial(NetTransport.ConnectWithToken(ends.Client, NetTransport.MakeToken(NetTransport.MakeKey(), $"{Loopback}:{ends.Port}", 77)));
            True(ends.Client.TryNextEvent(out NetEvent ended, out _, out string text));
            Equal((DisconnectReason.Denied, "the token was made with another key"), (ended.Reason, text));
        }

        public static void BadArgumentsAreRefused()
        {
            using var ends = new Ends(server => NetTransport.ListenOpen(server, Loopback, 0));
            Refused(ErrorCode.Network, () => NetTransport.ListenOpen(ends.Server, Loopback, ends.Port));
            Refused(ErrorCode.InvalidArgument, () => NetTransport.ListenOpen(ends.Server, Loopback, 65536), "port");
            Throws<ArgumentOutOfRangeException>(() => NetTransport.ListenOpen(ends.Server, Loopback, -1), "port");
            Refused(ErrorCode.InvalidArgument, () => NetTransport.MakeToken(new byte[3], $"{Loopback}:{ends.Port}", 1), "key");
            Refused(ErrorCode.InvalidArgument, () => NetTransport.ConnectWithToken(ends.Client, new byte[3]), "token");
        }

        public static void TheNextTickSetsTheTimeToWake()
        {
            using var ends = new Ends(server => NetTransport.ListenOpen(server, Loopback, 0));
            Equal(null, ends.Server.GetNextTickTime(0));
            True(ends.Server.TryNextTick(0, out _));
            Near(1 / 60.0, ends.Server.GetNextTickTime(0)!.Value);
            Near(1 / 60.0, ends.Listener.GetNextTime(0));
            ends.Listener.Wait(0, 0.001);
            Refused(ErrorCode.InvalidArgument, () => ends.Listener.Wait(0, -1), "max_wait_s");
        }

        public static void TheCollectorLeavesWhatATransportUses()
        {
            using var ends = new Ends(server => NetTransport.ListenOpen(server, Loopback, 0));
            using NetTransport orphan = DialWithNothingElseKept(ends.Port);
            GC.Collect();
            GC.WaitForPendingFinalizers();
            ends.Dial(orphan);
            Equal(1u, ends.Server.Stats.Clients);
        }

        public static void ALinkDelaysTheDatagrams()
        {
            using var ends = new Ends(server => NetTransport.ListenOpen(server, Loopback, 0));
            using var link = new Link(new LinkConfig { DelaySeconds = 0.1 });
            ends.Listener.SetLinks(link, null);
            ends.Dial(NetTransport.ConnectOpen(ends.Client, Loopback, ends.Port));
            Near(0.1, ends.Client.Stats.RoundTripSeconds, 0.04);
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        private static NetTransport DialWithNothingElseKept(int port)
        {
            using var manifest = new Manifest<NoInput>();
            NetTransport transport = NetTransport.ConnectOpen(new Client<NoInput>(manifest), Loopback, port);
            transport.SetLinks(new Link(), new Link());
            return transport;
        }

        /// <summary>A server that listens, and a client.</summary>
        private sealed class Ends : IDisposable
        {
            public Ends(Func<Server<NoInput>, NetTransport> listen)
            {
                using var manifest = new Manifest<NoInput>();
                (Server, Client) = (new(manifest), new(manifest));
                Listener = listen(Server);
            }

            public Server<NoInput> Server { get; }

            public Client<NoInput> Client { get; }

            public NetTransport Listener { get; }

            public NetTransport Dialer { get; private set; } = null!;

            public int Port => (int)Listener.Stats.Port;

            public double Now { get; private set; }

            /// <summary>Runs both ends for two seconds.</summary>
            public void Dial(NetTransport dialer)
            {
                Dialer = dialer;
                for (int frame = 0; frame < 120; frame++)
                {
                    Now += 1 / 60.0;
                    Dialer.Receive(Now);
                    Client.Advance(Now, default);
                    Dialer.Send(Now);
                    Listener.Receive(Now);
                    while (Server.TryNextTick(Now, out _))
                    {
                    }
                    Listener.Send(Now);
                }
            }

            public void Dispose() => Array.ForEach(new NativeObject?[] { Dialer, Listener, Client, Server }, each => each?.Dispose());
        }
    }
}
