namespace Netreckon
{
    /// <summary>One of the game's own objects, which a server syncs or a client draws into, with no call from the game.</summary>
    public interface IReplicated<TState> where TState : unmanaged
    {
        /// <summary>On a server: writes the object into its state, before each step and each sync. The state starts as it last was.</summary>
        void CopyTo(ref TState state);

        /// <summary>Sets the object from its state: on a client in each frame, and on a server when a step, rounding or its owner has changed that.</summary>
        void CopyFrom(in TState state);
    }

    /// <summary>One entity of a <see cref="GameServer{TInput}"/> or a <see cref="GameClient{TInput}"/>, from its spawn to its despawn.</summary>
    public abstract class Replica
    {
        private protected Replica(object table) => Table = table;

        /// <summary>What the core calls it. On a client it changes when a predicted spawn is confirmed.</summary>
        public uint Id { get; internal set; }

        /// <summary>The id of the client that owns it, or <see cref="ClientId.None"/>.</summary>
        public uint OwnerId { get; internal set; } = ClientId.None;

        /// <summary>False once it has been removed or has despawned.</summary>
        public bool IsSpawned { get; internal set; }

        /// <summary>Anything that the game wants to keep with it.</summary>
        public object? Tag { get; set; }

        /// <summary>The table of its type, at the end that it belongs to.</summary>
        internal object Table { get; }

        /// <summary>Its ticket in the list of its type.</summary>
        internal long Ticket { get; set; }

        /// <summary>Its ticket in the list of what its owner has.</summary>
        internal long OwnedTicket { get; set; }

        /// <summary>On a server: the peer that owns it. An id will not do, since a client that reconnects keeps its own.</summary>
        internal object? Peer { get; set; }

        /// <summary>On a server: the last round of steps in which it was stepped.</summary>
        internal long SteppedIn { get; set; }

        /// <summary>On a server: the last round of steps in which it changed hands or was added.</summary>
        internal long HandedOverIn { get; set; }
    }

    /// <summary>An entity and its state.</summary>
    public sealed class Replica<TState> : Replica where TState : unmanaged
    {
        private TState state;

        internal Replica(object table, in TState state) : base(table) => this.state = state;

        /// <summary>On a server, the state to change in place, unless a <see cref="Target"/> overwrites it. On a client, the state to draw.</summary>
        public ref TState State => ref state;

        /// <summary>The game's own object that it is kept in step with, if it has one.</summary>
        public IReplicated<TState>? Target { get; internal set; }

        internal void ReadTarget() => Target?.CopyTo(ref state);

        internal void WriteTarget() => Target?.CopyFrom(state);
    }

    /// <summary>A predicted entity in the step that is running. Do not keep it: in the next step it may stand for another.</summary>
    public sealed class PredictedReplica<TState> where TState : unmanaged
    {
        internal PredictedReplica(StateBatch<TState> batch, int row) => (Batch, Row) = (batch, row);

        /// <summary>What the core calls it.</summary>
        public uint Id => Batch.Ids[Row];

        /// <summary>Whether this client owns it.</summary>
        public bool IsMine { get; internal set; }

        /// <summary>Its simulation state, as the type's step has left it. What a handler changes in it is kept.</summary>
        public ref TState State => ref Batch.States[Row];

        internal StateBatch<TState> Batch { get; }

        internal int Row { get; }

        /// <summary>Its ticket in the step's list, until it is despawned or the step ends.</summary>
        internal long? Ticket { get; set; }
    }
}
