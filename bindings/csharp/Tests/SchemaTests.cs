using System;
using System.Collections.Generic;
using System.Numerics;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static unsafe class SchemaTests
    {
        private enum Team : byte
        {
            Red,
            Blue,
        }

        private struct Wheel
        {
            public bool Grounded;
            [NetField(FieldKind.Angle, Period = 360)] public float Spin;
        }

        // Bools come first because the marshaler would widen them, and shift all that follows.
        private struct Car
        {
            public bool Lights, Horn;
            public Team Team;
            [NetField(Name = "place", Precision = 0.5)] public Vector3 Position;
            [NetField(RateOf = nameof(Position))] public Vector3 Velocity;
            public Quaternion Rotation;
            public Wheel Front;
            public fixed short Ammo[3];
            [NetIgnore] public IntPtr Body;

            [NetField(Scope = FieldScope.Owner)] public double Fuel { get; set; }
        }

        private struct Gauge
        {
            private float level;

            [NetField(Scope = FieldScope.Owner)] public float Level { readonly get => level; set => level = Math.Max(0, value); }
        }

        private static Car Sample()
        {
            var car = new Car { Lights = false, Horn = true, Team = Team.Blue, Position = new(1.3f, 2, 3), Velocity = Vector3.One, Fuel = 9 };
            (car.Rotation, car.Front, car.Body) = (Quaternion.Identity, new Wheel { Grounded = true, Spin = 350 }, new IntPtr(1));
            car.Ammo[2] = -7;
            return car;
        }

        public static void EveryKindOfMemberIsFoundWhereItLies()
        {
            using var schema = new Schema<Car>();
            Equal("Lights Horn Team place Velocity Rotation Front.Grounded Front.Spin Ammo Fuel", string.Join(" ", schema.FieldNames));
            using var writer = new PacketWriter();
            schema.Write(writer, Sample());
            schema.Write(writer, Sample(), FieldScope.Owner);
            using PacketReader reader = Deliver(writer);
            Car car = schema.Read(reader);
            Equal("False True Blue 1.5 1 True 350 -7 0 0", FormattableString.Invariant(
                $"{car.Lights} {car.Horn} {car.Team} {car.Position.X} {car.Velocity.Z} {car.Front.Grounded} {car.Front.Spin} {car.Ammo[2]} {car.Body} {car.Fuel}"));
            Equal("Fuel", schema.FirstDifference(car, Sample()));
            Equal(null, schema.FirstDifference(schema.Read(reader, FieldScope.Owner), Sample()));
        }

        public static void AnglesAndRotationsBlendTheShortWay()
        {
            using var schema = new Schema<Car>();
            Car to = Sample();
            (to.Front.Spin, to.Rotation) = (10, new Quaternion(0, 0, 0, -1));
            Car middle = schema.Blend(Sample(), to, 0.5);
            Near(0, Math.IEEERemainder(middle.Front.Spin, 360));
            Near(1, Math.Abs(middle.Rotation.W));
        }

        public static void OverridesReplaceAttributes()
        {
            var coarse = new Dictionary<string, NetFieldAttribute> { ["Position"] = new() { Precision = 10 } };
            using Schema<Dot> plain = new(), rounded = new("Dot", coarse);
            Equal(Dot.At(20), rounded.Quantize(Dot.At(17)));
            True(plain.Hash != rounded.Hash);
            Throws<ArgumentException>(() => _ = new Schema<Push>(null, coarse), "Push has no field 'Position'");
        }

        public static void BadDeclarationsNameTheField()
        {
            Schema<Car> With(string field, NetFieldAttribute attribute) => new(null, new Dictionary<string, NetFieldAttribute> { [field] = attribute });
            Refused(ErrorCode.InvalidArgument, () => With("Team", new() { Precision = 1 }), "field 'Team'");
            Throws<NotSupportedException>(() => With("Horn", new(FieldKind.Vec3)), "Car.Horn");
            Throws<NotSupportedException>(() => _ = new Schema<(int, IntPtr)>(), "[NetIgnore]");
            Throws<NotSupportedException>(() => _ = new Schema<Gauge>(), "Gauge.Level is not an instance field");
        }

#if NET8_0_OR_GREATER
        [System.Runtime.CompilerServices.InlineArray(3)]
        private struct Three
        {
            public Vector2 Element;
        }

        private struct Rope
        {
            [NetField(Precision = 1)] public Three Knots;
        }

        public static void AnInlineArrayIsTakenWhole()
        {
            using var schema = new Schema<Rope>();
            var rope = new Rope { Knots = default };
            rope.Knots[2] = new Vector2(1.2f, 4.9f);
            rope = schema.Quantize(rope);
            Equal(new Vector2(1, 5), rope.Knots[2]);
        }
#endif
    }
}
