using System.Numerics;
using Netreckon;

namespace NetworkPrediction
{
    /// <summary>A figure that rides the tank, and walks about on its deck.</summary>
    internal struct AvatarState : IPredictedState<AvatarState, PlayerInput, Level>
    {
        private const float WalkSpeed = 0.5f;
        private static readonly Vector2 HalfDeck = new(20, 20);

        public Vector2 Offset;
        public float Facing;

        public void Update(PlayerInput input, Level level)
        {
            Facing = Angles.TurnToFace(Facing, input.RightStick, 0.2f);
            Offset = Vector2.Clamp(Offset + new Vector2(input.RightStick.X, -input.RightStick.Y) * WalkSpeed, -HalfDeck, HalfDeck);
        }

        public readonly void WriteNetworkPacket(PacketWriter packet)
        {
            packet.Write(Offset);
            packet.Write(Facing);
        }

        public void ReadNetworkPacket(PacketReader packet)
        {
            Offset = packet.ReadVector2();
            Facing = packet.ReadSingle();
        }

        public void Lerp(ref AvatarState a, ref AvatarState b, float t)
        {
            Offset = Vector2.Lerp(a.Offset, b.Offset, t);
            Facing = Angles.Lerp(a.Facing, b.Facing, t);
        }
    }

    internal sealed class Avatar : PredictedEntity<AvatarState, PlayerInput, Level>
    {
        public Vector2 Offset => DisplayState.Offset;
    }
}
