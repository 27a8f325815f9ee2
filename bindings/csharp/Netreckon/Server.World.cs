using System;
using Netreckon.Interop;

namespace Netreckon
{
    // The server's entities, and what each client sees of them.
    public sealed unsafe partial class Server<TInput>
    {
        /// <summary>Adds an entity, under any id that no living one has. The owner need not have connected yet.</summary>
        public void Spawn<TState>(EntityType<TState> type, uint id, in TState state, uint owner = ClientId.None) where TState : unmanaged =>
            Native.ServerSpawn(this, structs.IndexOf(type), id, owner, state);

        /// <summary>Removes an entity. Clients that interpolate it draw it up to this tick.</summary>
        public void Despawn(uint id) => Native.ServerDespawn(this, id);

        /// <summary>Sets an entity's state for this tick. One that has not changed costs no bytes.</summary>
        public void SetState<TState>(uint id, in TState state) where TState : unmanaged =>
            Native.ServerSetState(this, Holding<TState>(id), state);

        /// <summary>Sets the states of many entities of one type.</summary>
        public void SetStateBatch<TState>(EntityType<TState> type, ReadOnlySpan<uint> ids, ReadOnlySpan<TState> states)
            where TState : unmanaged
        {
            int count = Bytes.Count(states.Length, ids.Length, nameof(ids));
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                Native.ServerSetStateBatch(this, structs.IndexOf(type), firstId, first, sizeof(TState), count);
            }
        }

        /// <summary>Rounds a predicted entity's state in place, as its clients do, and sets it. Simulate on from the result.</summary>
        public void CommitState<TState>(uint id, ref TState state) where TState : unmanaged =>
            Native.ServerCommitState(this, Holding<TState>(id), ref state);

        /// <summary>Rounds and sets the states of many entities of one type.</summary>
        public void CommitStateBatch<TState>(EntityType<TState> type, ReadOnlySpan<uint> ids, Span<TState> states)
            where TState : unmanaged
        {
            int count = Bytes.Count(states.Length, ids.Length, nameof(ids));
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                Native.ServerCommitStateBatch(this, structs.IndexOf(type), firstId, first, sizeof(TState), count);
            }
        }

        /// <summary>Sets a state that the entity jumps to. It overrules a client that has authority.</summary>
        public void Teleport<TState>(uint id, in TState state) where TState : unmanaged =>
            Native.ServerTeleport(this, Holding<TState>(id), state);

        /// <summary>The fields that are sent, rounded as they are sent. This reads an entity that a client has authority over.</summary>
        public TState GetState<TState>(uint id) where TState : unmanaged
        {
            Native.ServerGetState(this, Holding<TState>(id), out TState state);
            return state;
        }

        /// <summary>An entity's type and owner, and how a client sees it.</summary>
        public ReplicaInfo GetReplicaInfo(uint client, uint id)
        {
            Native.ServerGetReplicaInfo(this, client, id, out ReplicaInfo info);
            return info;
        }

        /// <summary>A reference to this life of an entity. It never comes to mean another that takes the id.</summary>
        public EntityReference GetReference(uint id)
        {
            ulong value = 0;
            Native.ServerGetReference(this, id, &value);
            return new EntityReference(value);
        }

        /// <summary>Gives the id of the entity that a reference names, unless it is none or that entity has despawned.</summary>
        public bool TryResolve(EntityReference reference, out uint id)
        {
            uint found = 0;
            bool isThere = Native.ServerResolve(this, reference.Value, &found) == Outcome.Ok;
            id = found;
            return isThere;
        }

        /// <summary>Rewrites an entity's state so that it has this parent, or none, and stays where it is in the world. Set the state afterwards.</summary>
        public void Reparent<TState>(uint id, EntityReference parent, ref TState state) where TState : unmanaged =>
            Native.ServerReparent(this, Holding<TState>(id), parent.Value, ref state);

        /// <summary>Hands an entity to a client, or back to the server with <see cref="ClientId.None"/>.</summary>
        public void SetOwner(uint id, uint owner) => Native.ServerSetOwner(this, id, owner);

        /// <summary>Gives one entity its own shapes from this tick on. With none, it cannot be hit.</summary>
        public void SetShapes(uint id, ReadOnlySpan<HitShape> shapes)
        {
            fixed (HitShape* first = shapes)
            {
                Native.ServerSetShapes(this, id, (nr_shape*)first, shapes.Length);
            }
        }

        /// <summary>Limits what a client sees to a radius around a point. Call it again as the player moves.</summary>
        public void SetView(uint client, Double3 center, double radius) => Native.ServerSetView(this, client, (double*)&center, radius);

        /// <summary>Lifts the limit on how far a client sees, which is how it starts.</summary>
        public void ClearView(uint client) => Native.ServerSetView(this, client, null, 0);

        /// <summary>As <see cref="SetView"/>, which sets view 0, for a view from 0 to 7. The client sees what is in any of them.</summary>
        public void SetNumberedView(uint client, uint view, Double3 center, double radius) =>
            Native.ServerSetNumberedView(this, client, view, (double*)&center, radius);

        /// <summary>Takes one view away. A client with none sees everything.</summary>
        public void ClearNumberedView(uint client, uint view) => Native.ServerSetNumberedView(this, client, view, null, 0);

        /// <summary>Puts a client on a team, or on <see cref="TeamId.None"/>, with all that it owns or is later given.</summary>
        public void SetClientTeam(uint client, uint team) => Native.ServerSetClientTeam(this, client, team);

        /// <summary>Puts an entity on a team, until it is given to a client or its owner changes team.</summary>
        public void SetEntityTeam(uint id, uint team) => Native.ServerSetEntityTeam(this, id, team);

        /// <summary>Has a client see just what a player sees, or with <see cref="ClientId.None"/> by its own settings again.</summary>
        public void Spectate(uint client, uint player) => Native.ServerSpectate(this, client, player);

        /// <summary>Says whether one client sees one entity, whatever its type and owner say.</summary>
        public void SetVisibility(uint client, uint id, Visibility visibility) => Native.ServerSetVisibility(this, client, id, (uint)visibility);

        /// <summary>Says how one client shows one entity. The drawing eases from one mode to the next.</summary>
        public void SetMode(uint client, uint id, ReplicaMode mode) => Native.ServerSetMode(this, client, id, (uint)mode);

        /// <summary>Sets one entity's share of one client's bytes, 0.001 to 1,000. 0 goes back to the type's.</summary>
        public void SetPriority(uint client, uint id, double priority) => Native.ServerSetPriority(this, client, id, priority);
    }
}
