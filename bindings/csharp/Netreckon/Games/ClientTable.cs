using System;
using System.Collections.Generic;

namespace Netreckon
{
    /// <summary>A client's entities of one type: one replica for each, drawn into in place, and the steps of those that it predicts.</summary>
    internal abstract class ClientTable<TInput> where TInput : unmanaged
    {
        protected ClientTable(Client<TInput> core) => Core = core;

        internal Client<TInput> Core { get; }

        /// <summary>This client's id, once the server has answered.</summary>
        internal uint Me { get; set; } = ClientId.None;

        internal abstract Replica? Find(uint id);

        /// <summary>Begins a predicted tick.</summary>
        internal abstract void BeginStep();

        /// <summary>Runs the type's step.</summary>
        internal abstract void Step();

        /// <summary>Gives the core that tick's states, once the game's handlers have had them.</summary>
        internal abstract void StoreStep();

        /// <summary>Ends that tick, also if a handler has thrown.</summary>
        internal abstract void EndStep();

        /// <summary>Takes an event about one of its entities.</summary>
        internal abstract void Take(in NetEvent netEvent, ReadOnlySpan<byte> bytes);

        internal abstract void Draw();

        internal bool IsMine(Replica replica) => replica.OwnerId != ClientId.None && replica.OwnerId == Me;
    }

    internal sealed class ClientTable<TState, TInput> : ClientTable<TInput> where TState : unmanaged where TInput : unmanaged
    {
        private readonly TypeDeclaration<TState, TInput> declaration;
        private readonly Dictionary<uint, Replica<TState>> byId = new();
        private readonly LiveList<Action<Replica<TState>, TState, TState>>?[] changeHandlers;
        private readonly StateBatch<TState> drawn = new();

        internal ClientTable(Client<TInput> core, TypeDeclaration<TState, TInput> declaration) : base(core)
        {
            (this.declaration, Predicted) = (declaration, new PredictedStates<TState, TInput>(core, declaration));
            changeHandlers = new LiveList<Action<Replica<TState>, TState, TState>>?[Type.FieldNames.Count];
            core.WatchLifecycle(Type);
        }

        internal EntityType<TState> Type => declaration.Type;

        internal PredictedStates<TState, TInput> Predicted { get; }

        internal LiveList<Replica<TState>> All { get; } = new();

        internal LiveList<Replica<TState>> Mine { get; } = new();

        internal LiveList<Action<Replica<TState>, NetEvent>> SpawnHandlers { get; } = new();

        internal LiveList<Action<Replica<TState>, NetEvent>> DespawnHandlers { get; } = new();

        internal Func<Replica<TState>, IReplicated<TState>?>? Factory { get; set; }

        /// <summary>Nearly every entity has a replica, so with this much room the library seldom has to ask for more.</summary>
        private int LikelyCount => All.Count + 1;

        internal IDisposable Watch(string field, Action<Replica<TState>, TState, TState> handler)
        {
            _ = handler ?? throw new ArgumentNullException(nameof(handler));
            Core.WatchField(Type, field ?? throw new ArgumentNullException(nameof(field)));
            return (changeHandlers[Type.FieldIndex(field)] ??= new()).Subscribe(handler);
        }

        internal override Replica? Find(uint id) => byId.TryGetValue(id, out Replica<TState>? replica) ? replica : null;

        internal override void BeginStep() => Predicted.Reserve(LikelyCount);

        internal override void Step() => Predicted.Step();

        internal override void StoreStep() => Predicted.Store();

        internal override void EndStep() => Predicted.Clear();

        internal override void Take(in NetEvent netEvent, ReadOnlySpan<byte> bytes)
        {
            if (netEvent.Kind == EventKind.Spawned)
            {
                Spawn(netEvent, FirstState(netEvent, bytes));
                return;
            }
            // A predicted spawn may have despawned before it is confirmed.
            if (!byId.TryGetValue(netEvent.Kind == EventKind.SpawnConfirmed ? netEvent.ProvisionalId : netEvent.Entity, out Replica<TState>? replica))
            {
                return;
            }
            switch (netEvent.Kind)
            {
                case EventKind.Despawned:
                    Despawn(replica, netEvent, bytes);
                    break;
                case EventKind.SpawnConfirmed:
                    byId.Remove(replica.Id);
                    replica.Id = netEvent.Entity;
                    byId[replica.Id] = replica;
                    break;
                case EventKind.OwnerChanged:
                    SetOwner(replica, netEvent.Client);
                    break;
                case EventKind.FieldChanged when changeHandlers[netEvent.Field] is { } handlers:
                    foreach (Action<Replica<TState>, TState, TState> handler in handlers)
                    {
                        handler(replica, netEvent.GetBefore<TState>(bytes), netEvent.GetAfter<TState>(bytes));
                    }
                    break;
            }
        }

        internal override void Draw()
        {
            int count = SampleAll();
            for (int i = 0; i < count; i++)
            {
                if (byId.TryGetValue(drawn.Ids[i], out Replica<TState>? replica))
                {
                    replica.State = drawn.States[i];
                    replica.WriteTarget();
                }
            }
        }

        /// <summary>It may have gone or been renamed by now, as when its whole life falls within one frame. The event then has the state.</summary>
        private TState FirstState(in NetEvent netEvent, ReadOnlySpan<byte> bytes) =>
            Core.TrySample(Type, netEvent.Entity, out TState state) || bytes.IsEmpty ? state : netEvent.GetFirstState<TState>(bytes);

        private void Spawn(in NetEvent netEvent, in TState state)
        {
            var replica = new Replica<TState>(this, state) { Id = netEvent.Entity, IsSpawned = true, OwnedTicket = -1 };
            byId[replica.Id] = replica;
            replica.Ticket = All.Add(replica);
            SetOwner(replica, netEvent.Client);
            replica.Target = Factory?.Invoke(replica);
            replica.WriteTarget();
            foreach (Action<Replica<TState>, NetEvent> handler in SpawnHandlers)
            {
                handler(replica, netEvent);
            }
        }

        private void Despawn(Replica<TState> replica, in NetEvent netEvent, ReadOnlySpan<byte> bytes)
        {
            byId.Remove(replica.Id);
            All.Remove(replica.Ticket);
            Mine.Remove(replica.OwnedTicket);
            replica.IsSpawned = false;
            if (!bytes.IsEmpty)
            {
                replica.State = netEvent.GetLastState<TState>(bytes);
                replica.WriteTarget();
            }
            foreach (Action<Replica<TState>, NetEvent> handler in DespawnHandlers)
            {
                handler(replica, netEvent);
            }
        }

        private void SetOwner(Replica<TState> replica, uint owner)
        {
            Mine.Remove(replica.OwnedTicket);
            replica.OwnerId = owner;
            if (IsMine(replica))
            {
                replica.OwnedTicket = Mine.Add(replica);
            }
        }

        private int SampleAll()
        {
            drawn.Reserve(LikelyCount);
            try
            {
                return Core.SampleAll<TState>(Type, drawn.Ids, drawn.States);
            }
            catch (NetreckonException error) when (error.Needed > drawn.Ids.Length)
            {
                drawn.Reserve(error.Needed.Value);
                return SampleAll();
            }
        }
    }
}
