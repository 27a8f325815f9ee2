using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    /// <summary>Members that games often have: colors, structs of mixed kinds, and nullable values.</summary>
    internal static class EverydayTypeTests
    {
        [StructLayout(LayoutKind.Explicit)]
        private struct Color32
        {
            [FieldOffset(0)] private int packed;
            [FieldOffset(0)] public byte R;
            [FieldOffset(1)] public byte G;
            [FieldOffset(2)] public byte B;
            [FieldOffset(3)] public byte A;

            public int Packed { readonly get => packed; set => packed = value; }
        }

        [StructLayout(LayoutKind.Explicit)]
        private struct HalfCovered
        {
            [FieldOffset(0)] internal int Whole;
            [FieldOffset(0)] public short Low;
        }

        [StructLayout(LayoutKind.Explicit)]
        private struct SecretAlias
        {
            [FieldOffset(0), NetField(Scope = FieldScope.Owner)] internal int Whole;
            [FieldOffset(0)] public float Same;
        }

        private struct Painted
        {
            public bool IsWet;
            public Color32 Tint;
            public FixedList<Color32, Capacity2<Color32>> Stripes;
        }

        private struct Body
        {
            public Vector2 Position;
            public bool IsGrounded;
            public byte Jumps;
            public FixedString<Capacity8<byte>> Pose;
        }

        private struct Runner
        {
            [NetField(Precision = 0.5, Scope = FieldScope.Owner)] public Body Body;
        }

        private struct Hunter
        {
            public int Health;
            public Vector2? Target;
        }

        private struct Resting
        {
            public int Health;
            [NetIgnore] public float? Cache;
        }

        private static Schema<Runner> RunnerWith(NetFieldAttribute options) =>
            new(null, new Dictionary<string, NetFieldAttribute> { ["Body"] = options });

        public static void AHiddenAliasOfPublicFieldsIsLeftOut()
        {
            using var schema = new Schema<Painted>();
            Equal("IsWet Tint.R Tint.G Tint.B Tint.A Stripes", string.Join(" ", schema.FieldNames));
            using var writer = new PacketWriter();
            var painted = new Painted { IsWet = true, Tint = new() { Packed = 0x04030201 }, Stripes = default };
            painted.Stripes.Add(new Color32 { R = 5, G = 6, B = 7, A = 8 });
            schema.Write(writer, painted);
            using PacketReader reader = Deliver(writer);
            Painted read = schema.Read(reader);
            Equal((0x04030201, 0x08070605), (read.Tint.Packed, read.Stripes[0].Packed));
        }

        public static void OneWithBytesOrOptionsOfItsOwnIsStillAnOverlap()
        {
            Refused(ErrorCode.InvalidArgument, () => _ = new Schema<HalfCovered>(), "'Whole' and 'Low' overlap");
            Refused(ErrorCode.InvalidArgument, () => _ = new Schema<SecretAlias>(), "'Whole' and 'Same' overlap");
        }

        public static void AStructsPrecisionPassesOverTheMembersThatItDoesNotSuit()
        {
            using var schema = new Schema<Runner>();
            using var writer = new PacketWriter();
            var runner = new Runner { Body = new() { Position = new(1.4f, 2), IsGrounded = true, Jumps = 3, Pose = "leap" } };
            schema.Write(writer, runner, FieldScope.Owner);
            schema.Write(writer, runner);
            using PacketReader reader = Deliver(writer);
            Body own = schema.Read(reader, FieldScope.Owner).Body, seen = schema.Read(reader).Body;
            Equal((1.5f, true, (byte)3, "leap"), (own.Position.X, own.IsGrounded, own.Jumps, own.Pose.ToString()));
            Equal((0f, false, (byte)0, ""), (seen.Position.X, seen.IsGrounded, seen.Jumps, seen.Pose.ToString()));
        }

        public static void AnOptionThatSuitsNoMemberIsRefused()
        {
            Refused(ErrorCode.InvalidArgument, () => RunnerWith(new() { Precision = -1 }), "the Precision of Runner.Body");
            Refused(ErrorCode.InvalidArgument, () => RunnerWith(new() { Precision = 1, Min = 5, Max = 1 }), "the range of Runner.Body");
            Refused(ErrorCode.InvalidArgument, () => RunnerWith(new(FieldKind.Direction)), "the Kind of Runner.Body");
        }

        public static void ANullableMemberIsNamed()
        {
            _ = new Hunter { Health = 1, Target = null };
            Throws<NotSupportedException>(() => _ = new Schema<Hunter>(), "Hunter.Target is nullable");
            Throws<NotSupportedException>(() => _ = new Schema<(int, Hunter)>(), "Item2.Target is nullable");
            using var schema = new Schema<Resting>();
            Equal(7, schema.Quantize(new Resting { Health = 7, Cache = 1 }).Health);
            Equal(1, schema.FieldNames.Count);
        }

#if NET8_0_OR_GREATER
        private unsafe struct Scripted
        {
            public int Step;
            public delegate*<void> Run;
        }

        public static unsafe void AFunctionPointerIsPassedOver()
        {
            using var schema = new Schema<Scripted>();
            Equal(("Step", 3), (string.Join(" ", schema.FieldNames), schema.Quantize(new Scripted { Step = 3, Run = null }).Step));
        }

        public static void AFileLocalStructHasItsOwnName()
        {
            using var schema = new Schema<Coin>();
            Equal(("Coin", 2f), (schema.Name, schema.Quantize(new Coin { Worth = 2.2f }).Worth));
        }
#endif
    }

#if NET8_0_OR_GREATER
    file struct Coin
    {
        [NetField(Precision = 1)] public float Worth { get; set; }
    }
#endif
}
