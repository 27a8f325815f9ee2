using System;
using System.Threading;

namespace Netreckon
{
    /// <summary>
    /// A client whose replicas and messages come from a recording. It has no steps, and what it sends goes nowhere. What is its own is
    /// that of the player it follows. <see cref="NetGame{TInput}.Play"/> makes one.
    /// </summary>
    /// <remarks>The replicas follow its controls in the next update. A jump despawns them all, and spawns those that are there.</remarks>
    public sealed class GameViewer<TInput> : GameClient<TInput> where TInput : unmanaged
    {
        private readonly bool ownsRecording;

        internal GameViewer(
            Client<TInput> core, Recording recording, bool ownsRecording, Declared<TypeDeclaration<TInput>> types, Declared<Mailbox<TInput>> messages, DeclaredClips? clips)
            : base(core, new NoNetwork(), types, messages, clips) => (Recording, this.ownsRecording) = (recording, ownsRecording);

        /// <summary>What it plays, for its ticks, markers and players.</summary>
        public Recording Recording { get; }

        /// <inheritdoc cref="Client{TInput}.ViewerStats"/>
        public ViewerStats ViewerStats => Core.ViewerStats;

        /// <inheritdoc cref="Client{TInput}.SetSpeed"/>
        public void SetSpeed(double speed) => Core.SetSpeed(speed);

        /// <inheritdoc cref="Client{TInput}.Seek"/>
        public void Seek(double moment) => Core.Seek(moment);

        /// <inheritdoc cref="Client{TInput}.StepRecording"/>
        public void StepRecording(double ticks) => Core.StepRecording(ticks);

        /// <inheritdoc cref="Client{TInput}.Follow"/>
        public void Follow(uint player) => Core.Follow(player);

        private protected override void Leave()
        {
            if (ownsRecording)
            {
                Recording.Dispose();
            }
        }

        private sealed class NoNetwork : GameNetwork
        {
            // The drawing moves all the time, so there is soon more to do.
            private const double LongestWaitSeconds = 0.01;

            public override void Dispose()
            {
            }

            internal override void Receive(double now)
            {
            }

            internal override void Send(double now)
            {
            }

            internal override void Wait(double now, double maxWaitSeconds) => Thread.Sleep(TimeSpan.FromSeconds(Math.Min(maxWaitSeconds, LongestWaitSeconds)));

            internal override void SimulateLink(LinkConfig config) =>
                throw new NetreckonException(ErrorCode.InvalidState, "a viewer plays a recording, and has no link");
        }
    }
}
