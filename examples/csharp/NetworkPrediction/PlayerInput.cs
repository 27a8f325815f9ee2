using System;
using System.Numerics;
using Netreckon;

namespace NetworkPrediction
{
    /// <summary>The two thumbsticks, with y upward.</summary>
    internal struct PlayerInput
    {
        public Vector2 LeftStick;
        public Vector2 RightStick;

        /// <summary>Stands in for GamePad.GetState: a player who sweeps both sticks, and lets go now and then.</summary>
        public static PlayerInput Bot(TimeSpan time)
        {
            float t = (float)time.TotalSeconds, angle = MathF.Sin(t * 0.9f) - t * 0.5f;
            return new PlayerInput
            {
                LeftStick = t % 2.3f < 1.9f ? new Vector2(MathF.Cos(angle), MathF.Sin(angle)) : Vector2.Zero,
                RightStick = new Vector2(MathF.Cos(t * 1.7f), MathF.Sin(t * 1.7f)),
            };
        }

        public readonly void WriteNetworkPacket(PacketWriter packet)
        {
            packet.Write(LeftStick);
            packet.Write(RightStick);
        }

        public void ReadNetworkPacket(PacketReader packet)
        {
            LeftStick = packet.ReadVector2();
            RightStick = packet.ReadVector2();
        }
    }
}
