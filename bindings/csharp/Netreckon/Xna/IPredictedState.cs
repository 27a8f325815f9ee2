namespace Netreckon
{
    /// <summary>A state that can be sent and blended, as in XNA's Network Prediction sample.</summary>
    public interface IPredictedState<T> where T : unmanaged
    {
        /// <summary>Appends this state to a packet.</summary>
        void WriteNetworkPacket(PacketWriter packet);

        /// <summary>Reads what <see cref="WriteNetworkPacket"/> wrote.</summary>
        void ReadNetworkPacket(PacketReader packet);

        /// <summary>Sets this state to the one a fraction of the way from a to b.</summary>
        void Lerp(ref T a, ref T b, float t);
    }

    /// <summary>A predicted state, with the game's own input and level types named.</summary>
    public interface IPredictedState<T, in TInput, in TLevel> : IPredictedState<T> where T : unmanaged
    {
        /// <summary>Advances this state by one frame.</summary>
        void Update(TInput input, TLevel level);
    }
}
