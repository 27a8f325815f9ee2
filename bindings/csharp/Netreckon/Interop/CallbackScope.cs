using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Netreckon.Interop
{
    /// <summary>IL2CPP and Mono's AOT compiler know this attribute by its name, whoever declares it.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type delegateType) => DelegateType = delegateType;

        public Type DelegateType { get; }
    }

    /// <summary>
    /// Routes the library's callbacks to the game's code for the length of one call. Callbacks run on the calling
    /// thread, so thread-local state does it with no allocation, and they can be static methods, as AOT requires.
    /// </summary>
    internal readonly unsafe ref struct CallbackScope
    {
        private const int Abandon = 1;

        // The fields keep the delegates alive for as long as their function pointers are in use.
        private static readonly nr_step_fn StepDelegate = OnStep;
        private static readonly nr_blend_fn BlendDelegate = OnBlend;
        private static readonly nr_write_fn WriteDelegate = OnWrite;
        private static readonly nr_read_fn ReadDelegate = OnRead;

        internal static readonly IntPtr Step = Marshal.GetFunctionPointerForDelegate(StepDelegate);
        internal static readonly IntPtr Blend = Marshal.GetFunctionPointerForDelegate(BlendDelegate);
        internal static readonly IntPtr Write = Marshal.GetFunctionPointerForDelegate(WriteDelegate);
        internal static readonly IntPtr Read = Marshal.GetFunctionPointerForDelegate(ReadDelegate);

        [ThreadStatic] private static GameCode? game;
        [ThreadStatic] private static Packet? packet;
        [ThreadStatic] private static Exception? caught;

        private readonly GameCode? outerGame;
        private readonly Packet? outerPacket;

        internal CallbackScope(GameCode target, Packet? targetPacket = null)
        {
            (outerGame, outerPacket) = (game, packet);
            (game, packet) = (target, targetPacket);
        }

        public void Dispose() => (game, packet) = (outerGame, outerPacket);

        /// <summary>Throws what a callback threw, if one did, with its own stack trace.</summary>
        internal static void RethrowCaught()
        {
            if (caught is Exception exception)
            {
                caught = null;
                ExceptionDispatchInfo.Capture(exception).Throw();
            }
        }

        [MonoPInvokeCallback(typeof(nr_step_fn))]
        private static int OnStep(void* state, void* input, nr_step_info* info, void* user)
        {
            try
            {
                game!.Step(state, input, (StepInfo*)info);
                return 0;
            }
            catch (Exception exception)
            {
                return Keep(exception);
            }
        }

        [MonoPInvokeCallback(typeof(nr_blend_fn))]
        private static int OnBlend(void* from, void* to, double fraction, void* result, void* user)
        {
            try
            {
                game!.Blend(from, to, fraction, result);
                return 0;
            }
            catch (Exception exception)
            {
                return Keep(exception);
            }
        }

        [MonoPInvokeCallback(typeof(nr_write_fn))]
        private static int OnWrite(void* state, ulong packetId, void* user)
        {
            try
            {
                game!.Write(state, (PacketWriter)packet!);
                return 0;
            }
            catch (Exception exception)
            {
                return Keep(exception);
            }
        }

        [MonoPInvokeCallback(typeof(nr_read_fn))]
        private static int OnRead(void* state, ulong packetId, void* user)
        {
            try
            {
                game!.Read(state, (PacketReader)packet!);
                return 0;
            }
            catch (Exception exception)
            {
                return Keep(exception);
            }
        }

        private static int Keep(Exception exception)
        {
            caught = exception;
            return Abandon;
        }
    }
}
