using System;
using System.Numerics;
using System.Runtime.InteropServices;
using Netreckon;
using Shared;

namespace Game
{
    /// <summary>
    /// Prints the schemas of structs whose properties nothing uses, so that a trimmer removes them. tools/csharp/trimming.py
    /// builds it in several ways. With RELEASED, it has only what release 1.0.0 could describe.
    /// </summary>
    internal static unsafe class Program
    {
        private enum Buttons : ushort
        {
            None,
        }

        private static void Main()
        {
            static void AddWrapped<T>() where T : unmanaged => Layer.Add<Wallet<T>>();

            Layer.Add<Player>();
            Layer.Add(new Inferred());
            AddWrapped<Word>();
            Layer.Add<Unmarked>();
            Layer.Add<Mixed>();
            Layer.Add<Outer<short>.Inner>();
            Layer.Add<Vector3>();
            Layer.Add<Buttons>();
#if !RELEASED
            Layer.Add<Chat>();
            Layer.Add<Idle>();
#endif
        }

        private struct Player
        {
            [NetField(Precision = 0.01)] public Vector3 Position;

            [NetField(Scope = FieldScope.Owner, Name = "coins")] public int Gold { get; set; }

            [NetIgnore] private float Cache { get; set; }
        }

        private struct Inferred
        {
            public Point Place;
        }

        private struct Word
        {
            public ushort Bits;
        }

        [StructLayout(LayoutKind.Sequential, Pack = 2)]
        private struct Mixed
        {
            private const int Slots = 3;

            public bool IsOn;
            public Quaternion Rotation;
            [NetField(FieldKind.Angle, Period = 360, Precision = 1.0 / 3, Tolerance = 1e-3)] public double Heading;
            [NetField(RateOf = nameof(Heading), RatePeriodSeconds = 1.0 / 60)] public double Turn;
            [NetField(Min = -5, Max = 5, Blend = FieldBlend.Step)] public fixed short Ammo[Slots * 2];
            [NetField(Precision = 0.5)] public Plane Ground;
            [NetField(FieldKind.Bytes)] public (int, byte) Raw;
            public Double3 Far;
            public PacketColor Tint;
            public Buttons Held;
            public TimeSpan Age;
            [NetIgnore] public void* Body;

            [field: NetField(Scope = FieldScope.Local)] public float Heat { get; }
        }

        private static class Outer<T> where T : unmanaged
        {
            internal struct Inner
            {
                [NetField(Name = "a\\b \"c\"")] public T Value;
            }
        }

#if !RELEASED
        private struct Chat
        {
            public FixedString<Capacity256<byte>> Text;
            public FixedList<Unmarked, Capacity4<Unmarked>> Pings;
            public FixedList<FixedString<Capacity8<byte>>, Capacity2<FixedString<Capacity8<byte>>>> Tags;
            public EntityReference Speaker;

            [NetField(Scope = FieldScope.Owner)] public FixedList<Line, Capacity2<Line>> Whispers { get; set; }
        }

        private struct Line
        {
            public FixedString<Capacity16<byte>> From;

            [NetField(Precision = 0.1)] public float Age { get; set; }
        }

        private struct Idle
        {
            public float Level;

            [NetField(Scope = FieldScope.Owner)] public float Doubled => 2 * Level;
        }
#endif
    }
}
