using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// The client's side of its inputs. It turns each frame's sample into ticks, on a clock that runs just ahead of the
    /// server, and sends every input again until the server's <see cref="InputQueue{TInput}"/> has acknowledged it.
    /// </summary>
    public sealed class InputSender<TInput> : NativeObject where TInput : unmanaged
    {
        /// <summary>Creates a sender.</summary>
        public InputSender(InputSenderConfig? config = null, Schema<TInput>? schema = null)
            : base(Native.InputSenderCreate(schema ?? Schema<TInput>.Default, config), Raw.nr_input_sender_destroy)
        {
        }

        /// <summary>Its current figures and counters.</summary>
        public InputSenderStats Stats
        {
            get
            {
                Native.InputSenderGetStats(this, out InputSenderStats stats);
                return stats;
            }
        }

        /// <summary>Begins a connection, from a server tick that has just arrived. Otherwise the first report does.</summary>
        public void Start(double now, long serverTick, double roundTripSeconds) =>
            Native.InputSenderStart(this, now, serverTick, roundTripSeconds);

        /// <summary>Takes a frame's controls, and the server moment that it shows. No tick is due before the start.</summary>
        /// <remarks>With <see cref="InputSenderConfig.SendViews"/> off, any view moment will do.</remarks>
        public InputTicks Sample(double now, in TInput input, double viewMoment)
        {
            Native.InputSenderSample(this, now, input, viewMoment, out InputTicks ticks);
            return ticks;
        }

        /// <summary>As <see cref="Sample"/>, for a game that keeps its own tick clock, which reads the given moment.</summary>
        public InputTicks SampleAt(double now, double moment, in TInput input, double viewMoment)
        {
            Native.InputSenderSampleAt(this, now, moment, input, viewMoment, out InputTicks ticks);
            return ticks;
        }

        /// <summary>A tick's input, quantized as the server will read it.</summary>
        public TInput GetInput(long tick)
        {
            Native.InputSenderGetInput(this, tick, out TInput input);
            return input;
        }

        /// <summary>Appends the unacknowledged inputs to a packet.</summary>
        public void Write(PacketWriter packet) => Native.InputSenderWrite(this, packet);

        /// <summary>Reads the server's report, which acknowledges inputs and paces the clock.</summary>
        public Outcome ReadReport(PacketReader packet, out InputReport report) => Native.InputSenderReadReport(this, packet, out report);
    }
}
