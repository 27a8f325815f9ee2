using System;
using System.Numerics;
using Netreckon;

namespace NetworkPrediction
{
    internal struct TankState : IPredictedState<TankState, PlayerInput, Level>
    {
        private const float TankTurnRate = 0.01f;
        private const float TurretTurnRate = 0.03f;
        private const float TankSpeed = 0.3f;
        private const float TankFriction = 0.9f;

        public Vector2 Position;
        public Vector2 Velocity;
        public float TankRotation;
        public float TurretRotation;

        public void Update(PlayerInput input, Level level)
        {
            TankRotation = Angles.TurnToFace(TankRotation, input.LeftStick, TankTurnRate);
            TurretRotation = Angles.TurnToFace(TurretRotation, input.RightStick, TurretTurnRate);

            var forward = new Vector2(MathF.Cos(TankRotation), MathF.Sin(TankRotation));
            float push = Vector2.Dot(forward, new Vector2(input.LeftStick.X, -input.LeftStick.Y));
            if (push > 0)
            {
                Velocity += forward * push * push * TankSpeed;
            }
            Position = level.Clamp(Position + Velocity);
            Velocity *= TankFriction;
        }

        public readonly void WriteNetworkPacket(PacketWriter packet)
        {
            packet.Write(Position);
            packet.Write(Velocity);
            packet.Write(TankRotation);
            packet.Write(TurretRotation);
        }

        public void ReadNetworkPacket(PacketReader packet)
        {
            Position = packet.ReadVector2();
            Velocity = packet.ReadVector2();
            TankRotation = packet.ReadSingle();
            TurretRotation = packet.ReadSingle();
        }

        public void Lerp(ref TankState a, ref TankState b, float t)
        {
            Position = Vector2.Lerp(a.Position, b.Position, t);
            Velocity = Vector2.Lerp(a.Velocity, b.Velocity, t);
            TankRotation = Angles.Lerp(a.TankRotation, b.TankRotation, t);
            TurretRotation = Angles.Lerp(a.TurretRotation, b.TurretRotation, t);
        }
    }

    internal sealed class Tank : PredictedEntity<TankState, PlayerInput, Level>
    {
        public Tank()
        {
            SimulationState.Position = new Vector2(266, 150);
            SimulationState.TankRotation = SimulationState.TurretRotation = -MathF.PI / 2;
            DisplayState = PreviousState = SimulationState;
        }

        public Vector2 Position => DisplayState.Position;
    }
}
