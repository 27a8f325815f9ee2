using System;
using System.Linq;
using static Netreckon.Tests.Check;
using static Netreckon.Tests.Pair;

namespace Netreckon.Tests
{
    internal static class MessageTests
    {
        private const int LevelBytes = 300_000;

        public static void ALargeMessageArrivesWholeAndHoldsUpOnlyItsOwnChannel()
        {
            using Pair pair = Connected();
            var sent = new (uint Channel, uint Type, byte[] Bytes)[] { (1, 10, Noise(LevelBytes)), (1, 11, Noise(5000)), (2, 12, Noise(6)) };
            foreach (var (channel, type, bytes) in sent)
            {
                pair.Server.SendOnChannel(Me, channel, type, bytes);
                pair.Client.SendOnChannel(channel, type, bytes);
            }
            pair.Play(240);
            foreach (var heard in new[] { pair.ServerHeard, pair.ClientHeard })
            {
                Equal("12 10 11", string.Join(" ", heard.Select(each => each.Event.MessageType)));
                foreach (var (happened, bytes, text) in heard)
                {
                    var original = sent[happened.MessageType - 10];
                    Equal((EventKind.Message, original.Channel, ""), (happened.Kind, happened.Channel, text));
                    True(bytes.AsSpan().SequenceEqual(original.Bytes), "the bytes are those that were sent");
                }
            }
            Refused(ErrorCode.InvalidArgument, () => pair.Client.SendOnChannel((uint)Library.ChannelCount, 1, default), "channel");
            Refused(ErrorCode.Limit, () => pair.Server.SendMessage(Me, 1, new byte[LevelBytes + 1]));
        }

        public static void ADownloadShowsItsProgressUntilItIsCancelled()
        {
            using Pair pair = Connected();
            pair.Server.SendOnChannel(Me, 1, 10, Noise(LevelBytes));
            pair.Play(10);
            True(pair.Server.TryGetOutgoingTransfer(Me, 1, out Transfer sent) & pair.Client.TryGetIncomingTransfer(1, out Transfer received));
            CheckUnderWay(sent, received);
            True(!pair.Server.TryGetIncomingTransfer(Me, 1, out _) && !pair.Client.TryGetOutgoingTransfer(1, out _));
            Equal(Outcome.Ok, pair.Server.CancelTransfer(Me, 1, 10));
            CheckCancelled(pair.Play().ClientHeard.Single().Event);
            Equal(Outcome.Late, pair.Server.CancelTransfer(Me, 1, 10));
        }

        public static void SoDoesAnUpload()
        {
            using Pair pair = Connected();
            pair.Client.SendOnChannel(1, 10, Noise(LevelBytes));
            pair.Play(10);
            True(pair.Client.TryGetOutgoingTransfer(1, out Transfer sent) & pair.Server.TryGetIncomingTransfer(Me, 1, out Transfer received));
            CheckUnderWay(sent, received);
            Equal(Outcome.Ok, pair.Client.CancelTransfer(1, 10));
            CheckCancelled(pair.Play().ServerHeard.Single().Event);
            Equal(Outcome.Late, pair.Client.CancelTransfer(1, 10));
        }

        public static void TheRoomForALargeMessageIsNotUsedAgain()
        {
            using Pair pair = Connected();
            pair.Server.SendMessage(Me, 10, Noise(LevelBytes));
            pair.Server.SendMessage(Me, 11, Noise(6));
            for (int frame = 0; frame < 240; frame++)
            {
                pair.Carry();
            }
            True(pair.Client.TryNextEvent(out _, out ReadOnlySpan<byte> large) & pair.Client.TryNextEvent(out _, out ReadOnlySpan<byte> small));
            Equal((LevelBytes, 6, false), (large.Length, small.Length, large.Overlaps(small)));
        }

        public static void SteadyMessagesOfSeveralDatagramsMakeNoGarbage()
        {
            using Pair pair = Connected();
            byte[] bytes = Noise(3000);
            long before = 0, arrived = 0;
            for (int frame = 0; frame < 120; frame++)
            {
                if (frame == 60)
                {
                    before = GC.GetAllocatedBytesForCurrentThread();
                    arrived = 0;
                }
                pair.Server.SendOnChannel(Me, 1, 1, bytes.AsSpan(0, 2000 + frame));
                pair.Client.SendOnChannel(1, 1, bytes.AsSpan(0, 2000 + frame));
                pair.Client.TryGetOutgoingTransfer(1, out _);
                pair.Carry();
                while (pair.Server.TryNextEvent(out _, out ReadOnlySpan<byte> message, out _) || pair.Client.TryNextEvent(out _, out message, out _))
                {
                    arrived += message.Length >= 2000 ? 1 : 0;
                }
            }
            Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
            True(arrived > 100, $"{arrived} messages are enough");
        }

        private static Pair Connected() => new Pair(
            new ServerConfig { MaxMessageBytes = LevelBytes, BytesPerSecond = 400_000, FixedBudget = true },
            new ClientConfig { MaxMessageBytes = LevelBytes, BytesPerSecond = 400_000, FixedBudget = true }).Play();

        private static byte[] Noise(int length)
        {
            var bytes = new byte[length];
            new Random(length).NextBytes(bytes);
            return bytes;
        }

        private static void CheckUnderWay(Transfer sent, Transfer received)
        {
            Equal((10u, 10u, (ulong)LevelBytes, (ulong)LevelBytes), (sent.MessageType, received.MessageType, sent.Length, received.Length));
            True(sent.DeliveredBytes > 0 && sent.DeliveredBytes <= received.DeliveredBytes && received.DeliveredBytes < LevelBytes, $"{sent} and {received} are under way");
        }

        private static void CheckCancelled(NetEvent happened) =>
            Equal((EventKind.MessageCancelled, 1u, 10u), (happened.Kind, happened.Channel, happened.MessageType));
    }
}
