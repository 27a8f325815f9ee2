using System.Numerics;
using Netreckon;

namespace Arena
{
    // These declarations match those of examples/c/arena.c, or its server turns the client away and says why.
    internal struct Player
    {
        [NetField(Precision = 0.001)] public Vector2 Position;
        [NetField(Precision = 0.001, RateOf = nameof(Position), Tolerance = 0.01)] public Vector2 Velocity;

        public ushort Score { get; set; }

        /// <summary>One tick of 1/60 s, as the server runs it.</summary>
        public void Move(in Controls controls)
        {
            const float HalfWidth = 20, Speed = 6;
            Velocity += (controls.Move * Speed - Velocity) * 0.25f;
            Position = Vector2.Clamp(Position + Velocity / 60, new Vector2(-HalfWidth), new Vector2(HalfWidth));
        }
    }

    internal struct Controls
    {
        [NetField(Precision = 1.0 / 64, Min = -1, Max = 1)] public Vector2 Move;
        [NetField(FieldKind.Angle, Precision = 0.001)] public float Aim;
        [NetField(InputRole = InputRole.OneShot)] public bool Fire;
    }
}
