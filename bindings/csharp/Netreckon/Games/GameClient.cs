using System;
using System.Text;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>Keeps a replica of each entity that the player sees, and predicts the player's own. <see cref="NetGame{TInput}.Join"/> makes one.</summary>
    public partial class GameClient<TInput> : GameEnd<TInput> where TInput : unmanaged
    {
        private readonly LiveList<Action> connectHandlers = new();
        private readonly LiveList<Action<Disconnection>> disconnectHandlers = new();
        private readonly LiveList<Action<TInput, ClientStep>> stepHandlers = new();
        private readonly LiveList<Action<Recording>> clipHandlers = new();
        private bool hasEnded, isStepping;

        // The cause of an end that no handler was there to hear.
        private string? unheardEnd;

        internal GameClient(Client<TInput> core, GameNetwork network, Declared<TypeDeclaration<TInput>> types, Declared<Mailbox<TInput>> messages, DeclaredClips? clips)
            : base(network, messages, clips) =>
            (Core, tables) = (core, types.Select(each => each.CreateTable(core)));

        /// <summary>The client, for stats, levels and the rest.</summary>
        public Client<TInput> Core { get; }

        /// <summary>True from the handlers of connecting until the connection ends.</summary>
        public bool IsConnected { get; private set; }

        /// <summary>Runs in each predicted tick before any entity's step, when an engine must load the states.</summary>
        internal Action<ClientStep>? BeforeStep { get; set; }

        /// <summary>Runs once a frame's steps are over, also if there were none or one has thrown.</summary>
        internal Action? AfterSteps { get; set; }

        private protected sealed override IRecordedEnd RecordedEnd => Core;

        /// <summary>Sets a handler for when the connection is made.</summary>
        public IDisposable OnConnect(Action handler) => connectHandlers.Subscribe(handler);

        /// <summary>Sets a handler for when the connection ends, or the attempt fails. With none, <see cref="Update"/> throws the cause.</summary>
        public IDisposable OnDisconnect(Action<Disconnection> handler) => disconnectHandlers.Subscribe(handler);

        /// <summary>Sets a handler for each predicted tick, after the entities' steps. Play sounds only if it is no <see cref="ClientStep.Replay"/>.</summary>
        public IDisposable OnStep(Action<TInput, ClientStep> handler) => stepHandlers.Subscribe(handler);

        /// <summary>Sets a handler for each message of one type.</summary>
        public IDisposable OnMessage<TMessage>(Action<TMessage> handler) where TMessage : unmanaged => MailboxOf<TMessage>().FromServer.Subscribe(handler);

        /// <summary>Sets a handler for each message of one type that the server sent with <see cref="GameServer{TInput}.SendTo"/>.</summary>
        public IDisposable OnMessageTo<TMessage>(Action<Replica, TMessage> handler) where TMessage : unmanaged =>
            MailboxOf<TMessage>().ToReplica.Subscribe(handler);

        /// <summary>Sets a handler for each clip of <see cref="GamePeer{TInput}.TrySendClip"/>, to give to <see cref="NetGame{TInput}.Play"/> and to dispose of.</summary>
        /// <remarks>One that does not load reaches only <see cref="GameEnd{TInput}.OnEvent"/>, which has the bytes of each.</remarks>
        public IDisposable OnClip(Action<Recording> handler)
        {
            RequireClips();
            return clipHandlers.Subscribe(handler);
        }

        /// <summary>Sends a message. It may be called before the connection is made, and does nothing once that has ended, or on a viewer.</summary>
        public void Send<TMessage>(TMessage message) where TMessage : unmanaged
        {
            Mailbox<TMessage, TInput> mailbox = MailboxOf<TMessage>();
            try
            {
                if (!hasEnded && !Core.IsViewer)
                {
                    Core.SendOnChannel(mailbox.Channel, mailbox.Number, mailbox.BytesOf(ref message), mailbox.Delivery);
                }
            }
            catch (NetreckonException error) when (error.Code == ErrorCode.Disconnected)
            {
                // The event that says so is still to come.
                hasEnded = true;
            }
        }

        /// <summary>Plays one frame with the controls as they are now, and leaves every replica ready to draw. The time is by default a monotonic clock's.</summary>
        /// <exception cref="NetreckonException">With <see cref="ErrorCode.Disconnected"/>: the connection ended, and <see cref="OnDisconnect"/> had no handler.</exception>
        public void Update(in TInput input = default, double? now = null)
        {
            double time = now ?? Clock;
            BeginUpdate(time);
            try
            {
                // Each part runs whatever the one before throws, so that a slip which comes in every frame cuts no connection.
                try
                {
                    Exchange(input, time);
                }
                finally
                {
                    Show();
                }
                if (unheardEnd is not null && !IsClosed)
                {
                    throw new NetreckonException(ErrorCode.Disconnected, unheardEnd);
                }
            }
            finally
            {
                EndUpdate();
            }
        }

        /// <summary>The part of a frame that takes datagrams in and sends them out.</summary>
        private protected virtual void Exchange(in TInput input, double now)
        {
            Network.Receive(now);
            try
            {
                Predict(input, now);
            }
            finally
            {
                Network.Send(now);
            }
        }

        private protected virtual void Leave() => Network.Dispose();

        private protected void Predict(in TInput input, double now)
        {
            Core.Advance(now, input);
            try
            {
                while (Core.TryNextStep(out TInput stepInput, out ClientStep step))
                {
                    RunStep(stepInput, step);
                }
            }
            finally
            {
                AfterSteps?.Invoke();
            }
        }

        private protected sealed override void Release()
        {
            (IsConnected, hasEnded) = (false, true);
            using (Core)
            {
                Leave();
            }
        }

        /// <summary>The states are rounded after the handlers, as the server's are after those of the input. Both ends then get the same bits.</summary>
        private void RunStep(in TInput input, in ClientStep step)
        {
            isStepping = true;
            try
            {
                tables.All.ForEach(table => table.BeginStep());
                BeforeStep?.Invoke(step);
                tables.All.ForEach(table => table.Step());
                foreach (Action<TInput, ClientStep> handler in stepHandlers)
                {
                    handler(input, step);
                }
                tables.All.ForEach(table => table.StoreStep());
            }
            finally
            {
                isStepping = false;
                tables.All.ForEach(table => table.EndStep());
            }
        }

        private void Show()
        {
            try
            {
                while (Core.TryNextEvent(out NetEvent netEvent, out ReadOnlySpan<byte> bytes))
                {
                    Take(netEvent, bytes);
                }
            }
            finally
            {
                tables.All.ForEach(table => table.Draw());
            }
        }

        private void Take(in NetEvent netEvent, ReadOnlySpan<byte> bytes)
        {
            if (MailboxFor(netEvent) is Mailbox<TInput> mailbox)
            {
                mailbox.DeliverTo(netEvent.HasEntity ? Find(netEvent.Entity) : null, bytes);
                return;
            }
            switch (netEvent.Kind)
            {
                case EventKind.Connected:
                    Begin(netEvent.Client);
                    break;
                case EventKind.Disconnected:
                    if (netEvent.Reason == DisconnectReason.Mismatch && Network is ClientOverCarrier<TInput> { Mismatch: string details })
                    {
                        bytes = Encoding.UTF8.GetBytes(details);
                    }
                    End(new Disconnection(netEvent, EventBuffer.TextOf(netEvent, bytes)));
                    break;
                case EventKind.Spawned or EventKind.Despawned or EventKind.SpawnConfirmed or EventKind.OwnerChanged or EventKind.FieldChanged:
                    TakeChange(netEvent, bytes);
                    break;
                case EventKind.Message when netEvent.MessageType == Library.ClipMessageType:
                    TakeClip(bytes);
                    break;
            }
            PassOn(netEvent, bytes);
        }

        private void TakeChange(in NetEvent netEvent, ReadOnlySpan<byte> bytes)
        {
            ClientTable<TInput> table = tables.All[(int)netEvent.EntityType];
            // Following another player spawns every entity again, so each table hears of it in time.
            if (Core.IsViewer && netEvent.Kind == EventKind.Spawned)
            {
                table.Me = Core.ViewerStats.Followed;
            }
            table.Take(netEvent, bytes);
        }

        private void TakeClip(ReadOnlySpan<byte> bytes)
        {
            if (clipHandlers.Count > 0 && Recording.TryLoad(bytes, out Recording? clip, out _))
            {
                foreach (Action<Recording> handler in clipHandlers)
                {
                    handler(clip);
                }
            }
        }

        private void Begin(uint id)
        {
            IsConnected = true;
            tables.All.ForEach(table => table.Me = id);
            foreach (Action handler in connectHandlers)
            {
                handler();
            }
        }

        private void End(Disconnection cause)
        {
            (IsConnected, hasEnded) = (false, true);
            unheardEnd = disconnectHandlers.Count == 0 ? cause.ToString() : null;
            foreach (Action<Disconnection> handler in disconnectHandlers)
            {
                handler(cause);
            }
        }
    }
}
