using System;
using System.Collections.Generic;
using System.Linq;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class GameMessageTests
    {
        [Flags]
        private enum Gear : long { Hat = 1, Boots = 1L << 40 }

        private enum Turn : short { Left = -1, Ahead, Right }

        public static void MessagesReachTheirHandlersByType()
        {
            using var party = new Party(game => game.AddMessage<Dart>(Delivery.Unreliable, channel: 2));
            GameServer<Stick> server = party.Serve();
            var (first, second, log) = (party.Join(), party.Join(), new List<string>());
            server.OnMessage<Word>((peer, word) => peer.Send(new Word { Number = word.Number + 1 }));
            server.OnMessage<Word>((_, word) => server.Broadcast(new Dart { Position = word.Number }));
            foreach (var (name, client) in new[] { ("first", first), ("second", second) })
            {
                client.OnMessage<Word>(word => log.Add($"{name} word {word.Number}"));
                client.OnMessage<Dart>(dart => log.Add($"{name} dart {dart.Position}"));
            }
            party.Play();
            first.Send(new Word { Number = 5 });
            party.Play();
            Equal("first dart 5, first word 6, second dart 5", string.Join(", ", log.OrderBy(each => each, StringComparer.Ordinal)));
        }

        public static void AMessageGoesAsItWasDeclared()
        {
            using var board = new Switchboard(0);
            using var game = new NetGame<NoInput>();
            game.AddMessage<Word>(channel: 3);
            using GameServer<NoInput> server = game.ServeOver(board.Plug(0));
            server.OnJoin(peer => peer.Send(new Word { Number = 8 }));

            // A plain client is the same to a server.
            using var manifest = new Manifest<NoInput>();
            MessageType<Word> words = manifest.AddMessage<Word>(0);
            using var client = new Client<NoInput>(manifest);
            var heard = new List<(uint, int)>();
            for (double now = 0; now < 1; now += 1 / 60.0)
            {
                client.Advance(now, default);
                client.Exchange(now, server.Core, 50);
                server.Update(now);
                client.Exchange(now, server.Core, 50);
                while (client.TryNextEvent(out NetEvent happened, out ReadOnlySpan<byte> bytes))
                {
                    if (happened.TryGetMessage(words, bytes, out Word word))
                    {
                        heard.Add((happened.Channel, word.Number));
                    }
                }
            }
            Equal((3u, 8), heard.Single());
        }

        public static void AMessageSentBeforeConnectingFollowsTheJoin()
        {
            using var party = new Party();
            var log = new List<string>();
            party.Serve().OnJoin(_ => log.Add("join"));
            party.Server.OnMessage<Word>((_, word) => log.Add($"word {word.Number}"));
            party.Join().Send(new Word { Number = 1 });
            party.Play();
            Equal("join, word 1", string.Join(", ", log));
        }

        public static void AMessageToAnEntitySaysWhich()
        {
            using Party party = Party.Joined();
            var log = new List<string>();
            party.Client.OnMessage<Word>(word => log.Add($"{word.Number}"));
            party.Client.OnMessageTo<Word>((replica, word) => log.Add($"{word.Number} to {replica.Id} {replica is Replica<Chest>}"));
            party.Server.SendTo(party.Server.Add(default(Chest)), new Word { Number = 7 });
            party.Server.Broadcast(new Word { Number = 8 });
            party.Play();
            Equal("7, 7 to 1 True, 8", string.Join(", ", log));
        }

        public static void OnlyUndeclaredMessagesAreEvents()
        {
            using Party party = Party.Joined();
            var log = new List<string>();
            party.Server.OnEvent((happened, bytes) => log.Add($"server {happened.MessageType} {bytes.Length}"));
            party.Client.OnEvent((happened, bytes) => log.Add($"client {happened.MessageType} {bytes.Length}"));
            party.Client.Send(default(Word));
            party.Client.Core.SendMessage(1, new byte[3]);
            party.Play();
            party.Peer.Send(default(Word));
            party.Server.Core.SendMessage(ClientId.All, 70, new byte[2]);
            party.Play();
            Equal("server 1 3, client 70 2", string.Join(", ", log));
        }

        public static void ANumberThatIsNoMemberOfItsEnumNeverReachesTheGame()
        {
            using Party party = Party.Joined(game => game.AddMessage<Order>());
            var (atServer, atClient) = (new List<int>(), new List<int>());
            party.Server.OnMessage<Order>((_, order) => atServer.Add(order.Number));
            party.Client.OnMessage<Order>(order => atClient.Add(order.Number));
            var sound = new Order { Emote = Emote.Bow, Pose = new Pose { Turn = Turn.Left, Emote = Emote.Wave }, Gear = Gear.Hat | Gear.Boots };
            sound.Emotes.Add(Emote.Wave);
            sound.Poses.Add(sound.Pose);
            sound.Poses.Add(sound.Pose);
            Order[] orders = Enumerable.Repeat(sound, 9).ToArray();
            orders[1].Emote = 0;
            orders[2].Pose.Turn = (Turn)2;
            orders[3].Gear = (Gear)(1L << 41);
            orders[4].Emotes.Add((Emote)3);
            orders[5].Poses[1].Emote = (Emote)255;
            orders[6].Poses[0].Turn = (Turn)(-2);
            orders[7].Gear = 0;
            orders[8].Poses.Clear();
            for (int i = 0; i < orders.Length; i++)
            {
                orders[i].Number = i;
                party.Client.Send(orders[i]);
                party.Peer.Send(orders[i]);
            }
            party.Play();
            Equal(("0 7 8", "0 7 8"), (string.Join(' ', atServer), string.Join(' ', atClient)));
        }

#if NET8_0_OR_GREATER
        public static void EachEnumOfAnInlineArrayIsChecked()
        {
            using Party party = Party.Joined(game => game.AddMessage<Route>());
            var heard = new List<Turn>();
            party.Server.OnMessage<Route>((_, route) => heard.Add(route.Turns[2]));
            foreach (Turn last in new[] { (Turn)5, Turn.Right })
            {
                Route route = default;
                route.Turns[2] = last;
                party.Client.Send(route);
            }
            party.Play();
            Equal(Turn.Right, heard.Single());
        }

        [System.Runtime.CompilerServices.InlineArray(3)]
        private struct ThreeTurns
        {
            public Turn First;
        }

        private struct Route
        {
            public ThreeTurns Turns;
        }
#endif

        public static void AMessageWithNoMembersGoesBothWays()
        {
            using Party party = Party.Joined(game => game.AddMessage<Nothing>());
            int heard = 0;
            party.Server.OnMessage<Nothing>((peer, nothing) => peer.Send(nothing));
            party.Client.OnMessage<Nothing>(_ => heard++);
            party.Client.Send(default(Nothing));
            party.Play();
            Equal(1, heard);
        }

        private struct Nothing
        {
        }

        private struct Pose
        {
            public bool IsSeated { get; set; }

            public Turn Turn { get; set; }

            public Emote Emote { get; set; }
        }

        private struct Order
        {
            public int Number;
            public Emote Emote;
            public Pose Pose;
            public Gear Gear;
            public FixedList<Emote, Capacity4<Emote>> Emotes;
            public FixedList<Pose, Capacity2<Pose>> Poses;

            // It arrives as 0, which is no member.
            [NetIgnore] public Emote Unsent { get; set; }
        }
    }
}
