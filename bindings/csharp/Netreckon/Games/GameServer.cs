using System;
using System.Collections.Generic;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>Keeps the game's entities in step with every client. <see cref="NetGame{TInput}.Serve"/> makes one.</summary>
    public sealed partial class GameServer<TInput> : GameEnd<TInput> where TInput : unmanaged
    {
        private readonly Dictionary<uint, GamePeer<TInput>> peersById = new();
        private readonly LiveList<Action<GamePeer<TInput>>> joinHandlers = new();
        private readonly LiveList<Action<GamePeer<TInput>, Disconnection>> leaveHandlers = new();
        private readonly LiveList<Action<GamePeer<TInput>, TInput>> inputHandlers = new(), shotHandlers = new();
        private readonly LiveList<Action> tickHandlers = new();

        // Those that could not take a message, and why. The core keeps them until the next events.
        private readonly Queue<(GamePeer<TInput> Peer, string Cause)> overruns = new();
        private readonly bool waitsForInputs, hasShots;

        internal GameServer(
            Server<TInput> core, GameNetwork network, Declared<TypeDeclaration<TInput>> types, Declared<Mailbox<TInput>> messages, DeclaredClips? clips,
            bool waitsForInputs, bool hasShots)
            : base(network, messages, clips)
        {
            (Core, tables, this.waitsForInputs, this.hasShots) = (core, types.Select(each => each.CreateTable(core)), waitsForInputs, hasShots);
            Port = (int)(network.Transport?.Stats.Port ?? 0);
            core.KeepClips(clips?.KeptSeconds ?? 0);
        }

        /// <summary>The server, for views, teams, queries and the rest. Spawn, despawn and hand over entities only through this layer.</summary>
        public Server<TInput> Core { get; }

        /// <summary>The port that it listens at, or 0 over a carrier.</summary>
        public int Port { get; }

        /// <summary>Those that have joined, and are not known to have gone.</summary>
        public LiveList<GamePeer<TInput>> Peers { get; } = new();

        /// <summary>The player in its own process, if it has one.</summary>
        internal GameHost<TInput>? Host { get; set; }

        /// <summary>Runs in each tick, after its events and before any step, when an engine must load the states.</summary>
        internal Action? BeforeSteps { get; set; }

        private protected override IRecordedEnd RecordedEnd => Core;

        /// <summary>The peer that the core calls this id, from its joining until the handlers of its leaving.</summary>
        public GamePeer<TInput>? FindPeer(uint id) => peersById.TryGetValue(id, out GamePeer<TInput>? peer) ? peer : null;

        /// <summary>Sets a handler for each peer that joins.</summary>
        public IDisposable OnJoin(Action<GamePeer<TInput>> handler) => joinHandlers.Subscribe(handler);

        /// <summary>Sets a handler for each peer that leaves. What the peer still owns after these is removed.</summary>
        public IDisposable OnLeave(Action<GamePeer<TInput>, Disconnection> handler) => leaveHandlers.Subscribe(handler);

        /// <summary>Sets a handler for each input, after it has stepped the peer's entities. Queries see the world as that input did.</summary>
        public IDisposable OnInput(Action<GamePeer<TInput>, TInput> handler) => inputHandlers.Subscribe(handler);

        /// <summary>Sets a handler for each shot. Queries see the world as that shot did. The input needs an <see cref="InputRole.Shot"/>.</summary>
        public IDisposable OnShot(Action<GamePeer<TInput>, TInput> handler) => hasShots
            ? shotHandlers.Subscribe(handler)
            : throw new NetreckonException(ErrorCode.InvalidState, "no field of the input has InputRole.Shot");

        /// <summary>Sets a handler for each tick, after the steps and before the entities are synced.</summary>
        public IDisposable OnTick(Action handler) => tickHandlers.Subscribe(handler);

        /// <summary>Sets a handler for each message of one type.</summary>
        public IDisposable OnMessage<TMessage>(Action<GamePeer<TInput>, TMessage> handler) where TMessage : unmanaged =>
            MailboxOf<TMessage>().FromPeer.Subscribe(handler);

        /// <summary>Sends a message to every peer.</summary>
        public void Broadcast<TMessage>(TMessage message) where TMessage : unmanaged
        {
            Mailbox<TMessage, TInput> mailbox = MailboxOf<TMessage>();
            Core.SendOnChannel(ClientId.All, mailbox.Channel, mailbox.Number, mailbox.BytesOf(ref message), mailbox.Delivery);
        }

        /// <summary>Sends a message to every peer that sees an entity. Each gets it between that entity's spawn and its despawn.</summary>
        public void SendTo<TMessage>(Replica replica, TMessage message) where TMessage : unmanaged
        {
            Mailbox<TMessage, TInput> mailbox = MailboxOf<TMessage>();
            TableOfSpawned(replica).Core.SendToEntity(replica.Id, mailbox.Channel, mailbox.Number, mailbox.BytesOf(ref message), mailbox.Delivery);
        }

        /// <summary>Receives, runs the ticks that are due, and sends. The time is by default a monotonic clock's.</summary>
        public void Update(double? now = null)
        {
            if (Host is not null)
            {
                throw new NetreckonException(ErrorCode.InvalidState, "a host's server is run by the host's own Update");
            }
            double time = now ?? Clock;
            BeginUpdate(time);
            try
            {
                Network.Receive(time);
                try
                {
                    RunTicks(time);
                }
                finally
                {
                    Network.Send(time);
                }
            }
            finally
            {
                EndUpdate();
            }
        }

        /// <summary>Updates and sleeps until a handler closes the server. An exception closes it too.</summary>
        public void Run()
        {
            try
            {
                while (!IsClosed)
                {
                    Update();
                    Wait();
                }
            }
            finally
            {
                Close();
            }
        }

        internal void RunTicks(double now)
        {
            bool hasTicked = false;
            while (!IsClosed && Host is not { IsClosed: true } && Core.TryNextTick(now, out _))
            {
                hasTicked = true;
                tables.All.ForEach(table => table.ReadClaims());
                TakeEvents();
                RunSteps();
                foreach (Action handler in tickHandlers)
                {
                    handler();
                }
                tables.All.ForEach(table => table.Sync());
            }
            // A pause has no ticks, and the message that ends it must still be heard.
            if (!hasTicked && Core.GetNextTickTime(now) is null)
            {
                TakeEvents();
            }
        }

        /// <summary>The handler that is running may still ask the core about that peer, so it is sent away later.</summary>
        internal void NoteOverrun(GamePeer<TInput> peer, string cause) => overruns.Enqueue((peer, cause));

        private protected override void Release()
        {
            foreach (GamePeer<TInput> peer in Peers)
            {
                peer.MarkGone();
            }
            using (Core)
            {
                Network.Dispose();
            }
            Host?.Close();
        }

        private static void Call(LiveList<Action<GamePeer<TInput>, TInput>> handlers, GamePeer<TInput> peer, in TInput input)
        {
            foreach (Action<GamePeer<TInput>, TInput> handler in handlers)
            {
                handler(peer, input);
            }
        }

        private void RunSteps()
        {
            tables.All.ForEach(table => table.BeginRound());
            BeforeSteps?.Invoke();
            foreach (GamePeer<TInput> peer in Peers)
            {
                for (bool isFirst = true; TryTake(peer, isShot: false, out TInput input); isFirst = false)
                {
                    RunInput(peer, input, isFirst);
                }
            }
            tables.All.ForEach(table => table.StepUnowned());
        }

        private void RunInput(GamePeer<TInput> peer, in TInput input, bool isFirst)
        {
            peer.Input = input;
            foreach (ServerTable<TInput> table in tables.All)
            {
                table.StepOwned(peer, input, isFirst);
            }
            Call(inputHandlers, peer, input);
            while (shotHandlers.Count > 0 && TryTake(peer, isShot: true, out TInput shot))
            {
                Call(shotHandlers, peer, shot);
            }
            // A tick may then have several inputs, and the client rounds after each.
            if (waitsForInputs)
            {
                foreach (ServerTable<TInput> table in tables.All)
                {
                    table.CommitOwned(peer);
                }
            }
        }

        private bool TryTake(GamePeer<TInput> peer, bool isShot, out TInput input)
        {
            input = default;
            try
            {
                return peer.IsConnected && (isShot ? Core.TryTakeShot(peer.Id, out input, out _) : Core.TryTakeInput(peer.Id, out input, out _));
            }
            catch (NetreckonException error) when (GamePeer<TInput>.HasGone(error))
            {
                // A handler has disconnected it through the core.
                peer.MarkGone();
                return false;
            }
        }

        private void TakeEvents()
        {
            while (overruns.TryDequeue(out (GamePeer<TInput> Peer, string Cause) overrun))
            {
                overrun.Peer.SendAwayFor(overrun.Cause);
            }
            ClearUpAfterLeavers();
            for (bool isFirst = true; Core.TryNextEvent(out NetEvent netEvent, out ReadOnlySpan<byte> bytes); isFirst = false)
            {
                // Departures come before any message.
                if (isFirst && netEvent.Kind != EventKind.Message)
                {
                    NoteDepartures();
                }
                Take(netEvent, bytes);
                ClearUpAfterLeavers();
            }
        }

        /// <summary>Several may have gone at once, and the first one's handlers must not find the others among the peers.</summary>
        private void NoteDepartures()
        {
            Span<uint> connected = stackalloc uint[(int)Core.Stats.Clients];
            Core.GetClients(connected);
            foreach (GamePeer<TInput> peer in Peers)
            {
                if (connected.BinarySearch(peer.Id) < 0)
                {
                    peer.MarkGone();
                }
            }
        }

        private void Take(in NetEvent netEvent, ReadOnlySpan<byte> bytes)
        {
            GamePeer<TInput>? peer = FindPeer(netEvent.Client);
            if (MailboxFor(netEvent) is Mailbox<TInput> mailbox)
            {
                if (peer is not null)
                {
                    mailbox.DeliverFrom(peer, bytes);
                }
                return;
            }
            if (netEvent.Kind == EventKind.Connected)
            {
                Admit(netEvent.Client);
            }
            else if (netEvent.Kind == EventKind.Disconnected && peer is not null)
            {
                Dismiss(peer, new Disconnection(netEvent, EventBuffer.TextOf(netEvent, bytes)));
            }
            PassOn(netEvent, bytes);
        }

        private void Admit(uint client)
        {
            var peer = new GamePeer<TInput>(this, client, tables.All.Count);
            (peersById[client], peer.Ticket) = (peer, Peers.Add(peer));
            foreach (Action<GamePeer<TInput>> handler in joinHandlers)
            {
                handler(peer);
            }
        }

        private void Dismiss(GamePeer<TInput> peer, Disconnection cause)
        {
            peer.MarkGone();
            peersById.Remove(peer.Id);
            leavers.Push(peer);
            foreach (Action<GamePeer<TInput>, Disconnection> handler in leaveHandlers)
            {
                handler(peer, cause);
            }
        }
    }
}
