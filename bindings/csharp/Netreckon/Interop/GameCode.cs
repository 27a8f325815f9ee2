using System;

namespace Netreckon.Interop
{
    /// <summary>The game's delegates, behind untyped methods that a static callback can reach.</summary>
    internal abstract unsafe class GameCode
    {
        internal abstract void Step(void* state, void* input, StepInfo* info);

        internal abstract void Blend(void* from, void* to, double fraction, void* result);

        internal abstract void Write(void* state, PacketWriter packet);

        internal abstract void Read(void* state, PacketReader packet);
    }

    internal sealed unsafe class GameCode<TState, TInput> : GameCode
        where TState : unmanaged
        where TInput : unmanaged
    {
        private readonly StepState<TState, TInput> step;
        private readonly BlendStates<TState>? blend;
        private readonly WriteState<TState>? write;
        private readonly ReadState<TState>? read;

        internal GameCode(
            StepState<TState, TInput> step,
            BlendStates<TState>? blend = null,
            WriteState<TState>? write = null,
            ReadState<TState>? read = null)
        {
            this.step = step ?? throw new ArgumentNullException(nameof(step));
            this.blend = blend;
            this.write = write;
            this.read = read;
        }

        // A null callback tells the library to use the schema.
        internal IntPtr BlendPointer => blend is null ? IntPtr.Zero : CallbackScope.Blend;
        internal IntPtr WritePointer => write is null ? IntPtr.Zero : CallbackScope.Write;
        internal IntPtr ReadPointer => read is null ? IntPtr.Zero : CallbackScope.Read;

        internal bool UpdatesLike(GameCode<TState, TInput> other) => step == other.step && blend == other.blend;

        internal override void Step(void* state, void* input, StepInfo* info)
        {
            // An input of no bytes has no memory behind it.
            TInput value = Bytes.SizeOf<TInput>() == 0 ? default : *(TInput*)input;
            step(ref *(TState*)state, in value, in *info);
        }

        internal override void Blend(void* from, void* to, double fraction, void* result) =>
            blend!(in *(TState*)from, in *(TState*)to, fraction, ref *(TState*)result);

        internal override void Write(void* state, PacketWriter packet) => write!(in *(TState*)state, packet);

        internal override void Read(void* state, PacketReader packet) => read!(ref *(TState*)state, packet);
    }
}
