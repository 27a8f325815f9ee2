namespace Netreckon
{
    /// <summary>
    /// Advances a state in place. If it throws, like any of these delegates, the call that ran it throws that same
    /// exception, and its object is as it was.
    /// </summary>
    public delegate void StepState<TState, TInput>(ref TState state, in TInput input, in StepInfo info);

    /// <summary>Sets the state a fraction of the way between two. The result starts as a copy of the newer one.</summary>
    public delegate void BlendStates<TState>(in TState from, in TState to, double fraction, ref TState result);

    /// <summary>Appends a state to a packet.</summary>
    public delegate void WriteState<TState>(in TState state, PacketWriter packet);

    /// <summary>Reads what the matching write wrote. The state starts as a copy of the simulation state.</summary>
    public delegate void ReadState<TState>(ref TState state, PacketReader packet);
}
