using System;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class XnaTests
    {
        private static readonly float[] Open = { 1e9f };
        private static readonly Push One = new() { X = 1 };

        private static PacketReader PacketAt(float x)
        {
            using var writer = new PacketWriter();
            using var owner = new DotEntity();
            owner.Place(x);
            owner.WriteNetworkPacket(writer);
            return Deliver(writer);
        }

        // At 2, then told of 100, three frames ago.
        private static DotEntity Corrected(bool prediction, bool smoothing)
        {
            var entity = new DotEntity { EnablePrediction = prediction, EnableSmoothing = smoothing, FramesBetweenPackets = 4 };
            entity.Place(2);
            entity.UpdateRemote(Open);
            using PacketReader packet = PacketAt(100);
            entity.ReadNetworkPacket(packet, One, TimeSpan.FromSeconds(0.05), Open);
            return entity;
        }

        public static void ALocalUpdateStepsOnceInTheLevel()
        {
            using var entity = new DotEntity();
            var walled = new[] { 5000f };
            for (int frame = 1; frame < 5003; frame++)
            {
                entity.UpdateLocal(One, walled);
                float x = Math.Min(frame, 5000);
                Equal((x, x, x), entity.X);
            }
            Equal(1f, entity.Input);
        }

        public static void APacketCatchesUpAndIsSmoothedTo()
        {
            using DotEntity entity = Corrected(prediction: true, smoothing: true);
            Equal((103f, 2f, 2f), entity.X);
            for (int frame = 1; frame <= 6; frame++)
            {
                entity.UpdateRemote(Open);
                Near(103 + frame - 101 * Math.Max(0, 1 - frame / 4.0), entity.X.Display);
            }
        }

        public static void ALatencyBelowZeroCountsAsNone()
        {
            using var entity = new DotEntity();
            using PacketReader packet = PacketAt(20);
            entity.ReadNetworkPacket(packet, One, TimeSpan.FromMilliseconds(-40), Open);
            Equal(20f, entity.X.Simulation);
        }

        public static void TheSwitchesWorkApart()
        {
            using DotEntity still = Corrected(prediction: false, smoothing: true), jumpy = Corrected(prediction: true, smoothing: false);
            still.UpdateRemote(Open);
            jumpy.UpdateRemote(Open);
            Near(26.5, still.X.Display);
            Near(104, jumpy.X.Display);
        }

        public static void ASendTimeKeepsOldPacketsOut()
        {
            using var entity = new DotEntity();
            using PacketReader newer = PacketAt(20), older = PacketAt(10), untimed = PacketAt(30);
            entity.ReadNetworkPacket(newer, One, TimeSpan.Zero, Open, TimeSpan.FromSeconds(1.1));
            entity.ReadNetworkPacket(older, default, TimeSpan.Zero, Open, TimeSpan.FromSeconds(1));
            Equal((20f, 1f, 2, 8), (entity.X.Simulation, entity.Input, entity.Reads, older.Position));
            entity.ReadNetworkPacket(untimed, One, TimeSpan.Zero, Open);
            Equal(30f, entity.X.Simulation);
        }

        public static void AnExceptionInUpdateLeavesTheEntity()
        {
            using var entity = new DotEntity();
            entity.UpdateLocal(One, Open);
            Throws<IndexOutOfRangeException>(() => entity.UpdateLocal(new Push { X = 5 }, Array.Empty<float>()));
            Equal((1f, 1f), (entity.X.Display, entity.Input));
            entity.UpdateLocal(One, Open);
            Equal(2f, entity.X.Display);
        }
    }
}
