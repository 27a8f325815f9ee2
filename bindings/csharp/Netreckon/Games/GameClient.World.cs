using System;

namespace Netreckon
{
    // The entities that a client sees, and what it predicts of them.
    public partial class GameClient<TInput>
    {
        private readonly Declared<ClientTable<TInput>> tables;

        /// <summary>The entities of one type, as they are to be drawn. Each is the same object from its spawn to its despawn.</summary>
        public LiveList<Replica<TState>> All<TState>() where TState : unmanaged => TableOf<TState>().All;

        /// <summary>As <see cref="All"/>, for those that this client owns.</summary>
        public LiveList<Replica<TState>> Mine<TState>() where TState : unmanaged => TableOf<TState>().Mine;

        /// <summary>Whether this client owns an entity.</summary>
        public bool IsMine(Replica replica) => TableOf(replica).IsMine(replica);

        /// <summary>The entity that the core calls this id, if it is drawn.</summary>
        public Replica? Find(uint id)
        {
            foreach (ClientTable<TInput> table in tables.All)
            {
                if (table.Find(id) is Replica replica)
                {
                    return replica;
                }
            }
            return null;
        }

        /// <summary>Names an entity in an input or a message. Null, or one that has despawned, gives <see cref="EntityReference.None"/>.</summary>
        public EntityReference GetReference(Replica? replica) =>
            replica is { IsSpawned: true } ? TableOf(replica).Core.GetReference(replica.Id) : EntityReference.None;

        /// <summary>The entity that a reference names, if it is drawn.</summary>
        public Replica? Resolve(EntityReference reference) => Core.TryResolve(reference, out uint id) ? Find(id) : null;

        /// <summary>Has each new entity of one type drawn into the game's own object, which this makes from the replica in its first state.</summary>
        /// <remarks>The object becomes the <see cref="Replica{TState}.Target"/>, before any handler of the spawn.</remarks>
        public void SetFactory<TState>(Func<Replica<TState>, IReplicated<TState>?>? make) where TState : unmanaged => TableOf<TState>().Factory = make;

        /// <summary>Sets a handler for each entity of one type that spawns or comes into view. The replica has its first state.</summary>
        /// <remarks>Play no effect if the event is <see cref="NetEvent.Repeated"/>.</remarks>
        public IDisposable OnSpawn<TState>(Action<Replica<TState>, NetEvent> handler) where TState : unmanaged =>
            TableOf<TState>().SpawnHandlers.Subscribe(handler);

        /// <summary>Sets a handler for each entity of one type that goes. The replica has its last state, and the event says why it went.</summary>
        public IDisposable OnDespawn<TState>(Action<Replica<TState>, NetEvent> handler) where TState : unmanaged =>
            TableOf<TState>().DespawnHandlers.Subscribe(handler);

        /// <summary>Sets a handler for each change of one field. It gets the whole state before, and then after.</summary>
        public IDisposable OnChange<TState>(string field, Action<Replica<TState>, TState, TState> handler) where TState : unmanaged =>
            TableOf<TState>().Watch(field, handler);

        /// <summary>In a handler of a step: the predicted entities of one type. Change them as the server's handler of that input does.</summary>
        public LiveList<PredictedReplica<TState>> GetPredicted<TState>() where TState : unmanaged => PredictedOf<TState>().List();

        /// <summary>In a handler of a step: predicts what the server adds in its handler of that input. The type needs <see cref="TypeConfig.PredictSpawns"/>.</summary>
        public void Spawn<TState>(in TState state) where TState : unmanaged => Core.Spawn(TableOf<TState>().Type, state, out _);

        /// <summary>In a handler of a step: predicts that the server removes an entity in that tick. The type needs <see cref="TypeConfig.PredictSpawns"/>.</summary>
        public void Despawn<TState>(PredictedReplica<TState> predicted) where TState : unmanaged =>
            PredictedOf<TState>().Despawn(predicted ?? throw new ArgumentNullException(nameof(predicted)));

        internal ClientTable<TState, TInput> TableOf<TState>(EntityType<TState> type) where TState : unmanaged =>
            (ClientTable<TState, TInput>)tables.All[(int)type.Index];

        private PredictedStates<TState, TInput> PredictedOf<TState>() where TState : unmanaged => isStepping
            ? TableOf<TState>().Predicted
            : throw new NetreckonException(ErrorCode.InvalidState, "predicted states are there only during OnStep");

        private ClientTable<TState, TInput> TableOf<TState>() where TState : unmanaged => (ClientTable<TState, TInput>)tables[typeof(TState)];

        private ClientTable<TInput> TableOf(Replica replica) =>
            (replica ?? throw new ArgumentNullException(nameof(replica))).Table is ClientTable<TInput> table && table.Core == Core
                ? table
                : throw new ArgumentException("It is a server's, or another client's.", nameof(replica));
    }
}
