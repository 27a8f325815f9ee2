using System;
using System.Numerics;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class ListTests
    {
        private struct Gem
        {
            public bool IsCut;
            public double Weight;
            public FixedString<Capacity8<byte>> Label;
        }

        private struct Pockets
        {
            public FixedList<Gem, Capacity10<Capacity10<Gem>>> Gems;
            public FixedString<Capacity4<byte>> Code;
        }

        private struct Hero
        {
            public FixedString<Capacity16<byte>> Name;
            [NetField(Precision = 0.5)] public FixedList<Vector2, Capacity4<Vector2>> Path;
            public FixedList<FixedString<Capacity4<byte>>, Capacity2<FixedString<Capacity4<byte>>>> Tags;
            [NetField(Scope = FieldScope.Owner)] public Pockets Pockets;
        }

        public static void FixedTypesRefuseWhatDoesNotFit()
        {
            FixedString<Capacity4<byte>> word = "Zoë";
            True(!word.TrySet("Zoës") && !word.TrySet("a\0b") && word == "Zoë" && word.Utf8.Length == 4);
            Throws<ArgumentException>(() => word = "abcde", "at most 4 bytes");
            FixedList<int, Capacity2<int>> numbers = default;
            numbers.Add(2);
            Throws<ArgumentOutOfRangeException>(() => numbers.Insert(2, 9));
            numbers.Insert(0, 1);
            Throws<InvalidOperationException>(() => numbers.Add(3), "room for 2");
            Throws<ArgumentOutOfRangeException>(() => numbers.RemoveAt(2));
            numbers.RemoveAt(0);
            numbers[0] += 5;
            True(numbers.Count == 1 && numbers[0] == 7);
        }

        public static void TypedTextIsCutAtAWholeCharacter()
        {
            static string Cut(string typed)
            {
                FixedString<Capacity4<byte>> word = "old";
                word.SetTruncated(typed);
                return word.ToString();
            }

            Equal("Zoë abc a 😀 a  a\uFFFD", string.Join(" ", Cut("Zoës"), Cut("abcé"), Cut("a😀"), Cut("😀😀"), Cut("a\0b"), Cut(""), Cut("a\uD83D")));
            Equal((128, 256), (default(FixedString<Capacity128<byte>>).Capacity, default(FixedString<Capacity256<byte>>).Capacity));
        }

        public static void StringsAndListsCrossAPacket()
        {
            using var schema = new Schema<Hero>();
            using var writer = new PacketWriter();
            var hero = new Hero { Name = "Zoë" };
            hero.Path.Add(new Vector2(1.1f, 2));
            hero.Tags.Add("red");
            hero.Tags.Add("tall");
            hero.Pockets.Code = "1234";
            hero.Pockets.Gems.Add(new Gem { Weight = 1.25 });
            hero.Pockets.Gems.Add(new Gem { IsCut = true, Weight = 3, Label = "ruby" });
            schema.Write(writer, hero, FieldScope.Owner);
            schema.Write(writer, hero);
            using PacketReader reader = Deliver(writer);

            Hero own = schema.Read(reader, FieldScope.Owner), seen = schema.Read(reader);
            Equal(100, own.Pockets.Gems.Capacity);
            Equal(null, schema.FirstDifference(hero, own));
            Equal("Zoë tall ruby 1234", $"{own.Name} {own.Tags[1]} {own.Pockets.Gems[1].Label} {own.Pockets.Code}");
            Equal(new Vector2(1, 2), own.Path[0]);
            Equal(1.25, own.Pockets.Gems[0].Weight);
            Equal("Pockets.Gems", schema.FirstDifference(hero, seen));
            True(seen.Pockets.Gems.Count == 0 && seen.Pockets.Code == "");
        }

        public static void AnInputCannotHaveThem() =>
            Refused(ErrorCode.InvalidArgument, () => new Manifest<Hero>().Dispose(), "field 'Name' of 'Hero' is a string or a list");
    }
}
