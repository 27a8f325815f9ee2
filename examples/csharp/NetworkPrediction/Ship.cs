using System.Numerics;
using Netreckon;

namespace NetworkPrediction
{
    internal struct ShipState : IPredictedState<ShipState, PlayerInput, Level>
    {
        public Vector3 Position;
        public Vector3 Velocity;
        public Vector3 Front;
        public Vector3 Up;
        public float TurnVelocity;

        // The left stick turns and thrusts, and the right stick climbs.
        public void Update(PlayerInput input, Level level)
        {
            TurnVelocity = TurnVelocity * 0.9f + input.LeftStick.X * 0.004f;
            Front = Vector3.Normalize(Front + Vector3.Cross(Front, Up) * TurnVelocity);
            Velocity = Velocity * 0.97f + Front * input.LeftStick.Y * 0.1f + Up * input.RightStick.Y * 0.03f;
            Position += Velocity;
        }

        public readonly void WriteNetworkPacket(PacketWriter packet)
        {
            packet.Write(Position);
            packet.Write(Velocity);
            packet.Write(Front);
            packet.Write(Up);
            packet.Write(TurnVelocity);
        }

        public void ReadNetworkPacket(PacketReader packet)
        {
            Position = packet.ReadVector3();
            Velocity = packet.ReadVector3();
            Front = packet.ReadVector3();
            Up = packet.ReadVector3();
            TurnVelocity = packet.ReadSingle();
        }

        public void Lerp(ref ShipState a, ref ShipState b, float t)
        {
            Position = Vector3.Lerp(a.Position, b.Position, t);
            Velocity = Vector3.Lerp(a.Velocity, b.Velocity, t);
            Front = Vector3.Normalize(Vector3.Lerp(a.Front, b.Front, t));
            Up = Vector3.Normalize(Vector3.Lerp(a.Up, b.Up, t));
            TurnVelocity = float.Lerp(a.TurnVelocity, b.TurnVelocity, t);
        }
    }

    internal sealed class Ship : PredictedEntity<ShipState, PlayerInput, Level>
    {
        public Ship()
        {
            SimulationState = new ShipState { Position = new Vector3(0, 50, 0), Front = -Vector3.UnitZ, Up = Vector3.UnitY };
            DisplayState = PreviousState = SimulationState;
        }

        public Vector3 Position => DisplayState.Position;
    }
}
