using System.Numerics;
using Netreckon;

namespace Tutorial
{
    internal struct Controls
    {
        [NetField(Precision = 1.0 / 64, Min = -1, Max = 1)] public Vector2 Move;
    }

    internal struct Player
    {
        [NetField(Precision = 0.1)] public Vector2 Position;
        public FixedString<Capacity16<byte>> Name;
    }

    internal struct Introduce
    {
        public FixedString<Capacity16<byte>> Name;
    }

    internal struct Say
    {
        public FixedString<Capacity64<byte>> Text;
    }

    internal struct Chat
    {
        public FixedString<Capacity16<byte>> Name;
        public FixedString<Capacity64<byte>> Text;
    }

    /// <summary>What both ends declare.</summary>
    internal static class Rules
    {
        public const float TickRate = 60;
        public static readonly Vector2 FieldSize = new(640, 480);

        private const float Speed = 240;

        public static NetGame<Controls> Declare()
        {
            var game = new NetGame<Controls>();
            game.AddType<Player>(Walk);
            game.AddMessage<Introduce>();
            game.AddMessage<Say>();
            game.AddMessage<Chat>();
            return game;
        }

        /// <summary>One tick. The server runs it for every player, and a client for its own.</summary>
        private static void Walk(ref Player player, in Controls controls)
        {
            player.Position += controls.Move * Speed / TickRate;
            player.Position = Vector2.Clamp(player.Position, Vector2.Zero, FieldSize);
        }
    }
}
