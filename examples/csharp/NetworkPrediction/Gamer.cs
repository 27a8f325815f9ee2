using System;
using Netreckon;

namespace NetworkPrediction
{
    /// <summary>One player's tank, ship and avatar, as one machine knows them. They share a packet.</summary>
    internal sealed class Gamer : IDisposable
    {
        private static readonly TimeSpan OneFrame = TimeSpan.FromSeconds(1.0 / 60);

        // Takes the place of the original's rolling average of clock differences.
        private readonly Clock clock = new();

        public Gamer(Options options)
        {
            Configure(Tank, options);
            Configure(Ship, options);
            Configure(Avatar, options);
        }

        public Tank Tank { get; } = new();

        public Ship Ship { get; } = new();

        public Avatar Avatar { get; } = new();

        public void UpdateLocal(PlayerInput input, Level level)
        {
            Tank.UpdateLocal(input, level);
            Ship.UpdateLocal(input, level);
            Avatar.UpdateLocal(input, level);
        }

        public void UpdateRemote(Level level)
        {
            Tank.UpdateRemote(level);
            Ship.UpdateRemote(level);
            Avatar.UpdateRemote(level);
        }

        public void WriteNetworkPacket(PacketWriter packet, TimeSpan gameTime, PlayerInput input)
        {
            packet.Write(gameTime.TotalSeconds);
            input.WriteNetworkPacket(packet);
            Tank.WriteNetworkPacket(packet);
            Ship.WriteNetworkPacket(packet);
            Avatar.WriteNetworkPacket(packet);
        }

        public void ReadNetworkPacket(PacketReader packet, TimeSpan gameTime, TimeSpan roundtripTime, Level level)
        {
            double sendTime = packet.ReadDouble();
            var input = new PlayerInput();
            input.ReadNetworkPacket(packet);

            clock.SetRoundTrip(roundtripTime.TotalSeconds);
            TimeSpan latency = TimeSpan.FromSeconds(clock.AddPacket(gameTime.TotalSeconds, sendTime));
            // This frame's UpdateRemote is still to come, and makes up one frame of the latency.
            latency = latency > OneFrame ? latency - OneFrame : TimeSpan.Zero;

            Tank.ReadNetworkPacket(packet, input, latency, level);
            Ship.ReadNetworkPacket(packet, input, latency, level);
            Avatar.ReadNetworkPacket(packet, input, latency, level);
        }

        public void Dispose()
        {
            Tank.Dispose();
            Ship.Dispose();
            Avatar.Dispose();
            clock.Dispose();
        }

        private static void Configure<T>(PredictedEntity<T> entity, Options options) where T : unmanaged, IPredictedState<T>
        {
            entity.EnablePrediction = options.EnablePrediction;
            entity.EnableSmoothing = options.EnableSmoothing;
            entity.FramesBetweenPackets = options.FramesBetweenPackets;
        }
    }
}
