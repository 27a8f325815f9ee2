using System;
using System.Diagnostics;

namespace Netreckon
{
    /// <summary>
    /// What a game's server and its client share. Use each from one thread. Handlers run inside Update, in the order they
    /// were set, and each call that sets one gives something to dispose of, should the game want to take it off again.
    /// </summary>
    public abstract partial class GameEnd<TInput> : IDisposable where TInput : unmanaged
    {
        private static readonly Stopwatch Monotonic = Stopwatch.StartNew();

        private readonly LiveList<HandleNetEvent> eventHandlers = new();
        private readonly Declared<Mailbox<TInput>> mailboxes;
        private readonly DeclaredClips? clips;
        private bool isUpdating;

        // The game's time at the last update, and the monotonic clock's. The game may go by a clock of its own.
        private (double Now, double Clock)? updatedAt;

        private protected GameEnd(GameNetwork network, Declared<Mailbox<TInput>> messages, DeclaredClips? clips) =>
            (Network, mailboxes, this.clips) = (network, messages.Select(each => each.CopyEmpty()), clips);

        /// <summary>The transport, or null over a carrier. A host's is its server's.</summary>
        public NetTransport? Transport => Network.Transport;

        /// <summary>Whether the game has closed it.</summary>
        public bool IsClosed { get; private set; }

        internal GameNetwork Network { get; }

        private protected bool IsReleased { get; private set; }

        private protected static double Clock => Monotonic.Elapsed.TotalSeconds;

        /// <summary>Sets a handler for each of the core's events, apart from declared messages. It follows the layer's own handling.</summary>
        public IDisposable OnEvent(HandleNetEvent handler) => eventHandlers.Subscribe(handler);

        /// <summary>Puts a bad network in each direction of the transport, or changes it.</summary>
        public void SimulateLink(LinkConfig config)
        {
            RefuseIfClosed();
            Network.SimulateLink(config ?? throw new ArgumentNullException(nameof(config)));
        }

        /// <summary>Sleeps until there is something for Update to do, or for this long. Before the first update there always is.</summary>
        public void Wait(double maxWaitSeconds = 0.1)
        {
            if (!(maxWaitSeconds >= 0))
            {
                throw new ArgumentOutOfRangeException(nameof(maxWaitSeconds), maxWaitSeconds, "It must be 0 or more.");
            }
            if (!IsClosed && updatedAt is var (now, clock))
            {
                // No end goes a second with nothing to do, so this lets infinity through.
                Network.Wait(now + (Clock - clock), Math.Min(maxWaitSeconds, 1));
            }
        }

        /// <summary>Says goodbye, and frees everything. From a handler, that happens as the update ends.</summary>
        public void Close()
        {
            IsClosed = true;
            if (!isUpdating && !IsReleased)
            {
                IsReleased = true;
                try
                {
                    StopRecording();
                }
                finally
                {
                    Release();
                }
            }
        }

        /// <summary>As <see cref="Close"/>.</summary>
        public void Dispose()
        {
            Close();
            GC.SuppressFinalize(this);
        }

        internal Mailbox<TMessage, TInput> MailboxOf<TMessage>() where TMessage : unmanaged => (Mailbox<TMessage, TInput>)mailboxes[typeof(TMessage)];

        internal DeclaredClips RequireClips() =>
            clips ?? throw new NetreckonException(ErrorCode.InvalidState, "AddClips was not called before this end was made");

        /// <summary>Must be followed by <see cref="EndUpdate"/>, whatever a handler throws.</summary>
        internal void BeginUpdate(double now)
        {
            RefuseIfClosed();
            if (isUpdating)
            {
                throw new NetreckonException(ErrorCode.InvalidState, "Update was called from one of its own handlers");
            }
            isUpdating = true;
            updatedAt = (now, Clock);
        }

        internal void EndUpdate()
        {
            try
            {
                WriteRecording();
            }
            finally
            {
                isUpdating = false;
                if (IsClosed)
                {
                    Close();
                }
            }
        }

        private protected abstract void Release();

        /// <summary>The mailbox for an event, if that is a declared message.</summary>
        private protected Mailbox<TInput>? MailboxFor(in NetEvent netEvent) =>
            netEvent.Kind == EventKind.Message && netEvent.MessageType < mailboxes.All.Count ? mailboxes.All[(int)netEvent.MessageType] : null;

        private protected void PassOn(in NetEvent netEvent, ReadOnlySpan<byte> bytes)
        {
            foreach (HandleNetEvent handler in eventHandlers)
            {
                handler(netEvent, bytes);
            }
        }

        private void RefuseIfClosed()
        {
            if (IsClosed)
            {
                throw new ObjectDisposedException(GetType().Name.Split('`')[0]);
            }
        }
    }
}
