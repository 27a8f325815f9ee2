using System;
using System.Collections.Generic;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>A server's entities of one type: who owns them, their steps, and the batch that syncs them.</summary>
    internal abstract class ServerTable<TInput> where TInput : unmanaged
    {
        protected ServerTable(Server<TInput> core) => Core = core;

        internal Server<TInput> Core { get; }

        /// <summary>Reads the states that their owners have authority over.</summary>
        internal abstract void ReadClaims();

        /// <summary>Begins a tick's round of steps. What is added or handed over in it counts from the next, as on a client that predicts it.</summary>
        internal abstract void BeginRound();

        /// <summary>A round may have several inputs of one peer's, and what one of them adds is stepped by the next.</summary>
        internal abstract void StepOwned(GamePeer<TInput> peer, in TInput input, bool isFirstInput);

        /// <summary>Rounds a peer's entities, as its client does after each input.</summary>
        internal abstract void CommitOwned(GamePeer<TInput> peer);

        /// <summary>Steps what has no owner, with a zeroed input.</summary>
        internal abstract void StepUnowned();

        internal abstract void Sync();

        internal abstract void Teleport(Replica replica);

        internal abstract void SetOwner(Replica replica, GamePeer<TInput>? owner);

        internal abstract void Despawn(Replica replica);

        /// <summary>Drops an entity from the lists, and leaves the core alone.</summary>
        internal abstract void Forget(Replica replica);

        /// <summary>The oldest of a peer's entities, if it has any.</summary>
        internal abstract Replica? FirstOwned(GamePeer<TInput> peer);
    }

    internal sealed unsafe class ServerTable<TState, TInput> : ServerTable<TInput> where TState : unmanaged where TInput : unmanaged
    {
        private readonly TypeDeclaration<TState, TInput> declaration;

        // Those that changed hands in this round before their step, each with the owner that it began the round with.
        private readonly List<(Replica<TState> Replica, object? Owner)> handedOver = new();
        private uint[] ids = Array.Empty<uint>();
        private TState[] states = Array.Empty<TState>();
        private long round;

        internal ServerTable(Server<TInput> core, TypeDeclaration<TState, TInput> declaration) : base(core) => this.declaration = declaration;

        internal LiveList<Replica<TState>> All { get; } = new();

        internal LiveList<Replica<TState>> OwnedBy(GamePeer<TInput> peer) =>
            (LiveList<Replica<TState>>)(peer.OwnedLists[declaration.Type.Index] ??= new LiveList<Replica<TState>>());

        internal Replica<TState> Spawn(uint id, in TState state, IReplicated<TState>? target, GamePeer<TInput>? owner)
        {
            Core.Spawn(declaration.Type, id, state, owner?.Id ?? ClientId.None);
            var replica = new Replica<TState>(this, state) { Id = id, Target = target, IsSpawned = true };
            replica.Ticket = All.Add(replica);
            HandOver(replica, owner);
            return replica;
        }

        internal override void BeginRound()
        {
            round++;
            handedOver.Clear();
        }

        internal override void ReadClaims()
        {
            if (!declaration.OwnerHasAuthority)
            {
                return;
            }
            foreach (Replica<TState> replica in All)
            {
                if (IsClaimed(replica))
                {
                    ReadClaim(replica);
                }
            }
        }

        internal override void StepOwned(GamePeer<TInput> peer, in TInput input, bool isFirstInput)
        {
            if (!declaration.HasStep || HasAuthority(peer))
            {
                return;
            }
            foreach (Replica<TState> replica in OwnedBy(peer))
            {
                if (!isFirstInput || replica.HandedOverIn != round)
                {
                    Step(replica, input);
                }
            }
            if (isFirstInput)
            {
                StepHandedOver(peer, input);
            }
        }

        internal override void CommitOwned(GamePeer<TInput> peer)
        {
            if (!declaration.HasStep || HasAuthority(peer))
            {
                return;
            }
            foreach (Replica<TState> replica in OwnedBy(peer))
            {
                // The game's object may remove itself as it is read.
                replica.ReadTarget();
                if (replica.IsSpawned)
                {
                    Core.CommitState(replica.Id, ref replica.State);
                    replica.WriteTarget();
                }
            }
        }

        internal override void StepUnowned()
        {
            if (!declaration.HasStep)
            {
                return;
            }
            foreach (Replica<TState> replica in All)
            {
                if (replica.Peer is null && replica.HandedOverIn != round)
                {
                    Step(replica, default);
                }
            }
            StepHandedOver(null, default);
        }

        internal override void Sync()
        {
            // The game's objects may add and remove entities, so none of their code runs between gathering and scattering.
            foreach (Replica<TState> replica in All)
            {
                if (!IsClaimed(replica))
                {
                    replica.ReadTarget();
                }
            }
            int count = Gather();
            if (!declaration.HasStep)
            {
                Core.SetStateBatch<TState>(declaration.Type, ids.AsSpan(0, count), states.AsSpan(0, count));
                return;
            }
            // Clients predict these, so the next step starts from the rounded state, as theirs does.
            Core.CommitStateBatch(declaration.Type, ids.AsSpan(0, count), states.AsSpan(0, count));
            Scatter();
            foreach (Replica<TState> replica in All)
            {
                if (!IsClaimed(replica))
                {
                    replica.WriteTarget();
                }
            }
        }

        internal override void Teleport(Replica replica) => Core.Teleport(replica.Id, LatestState(replica));

        internal override void SetOwner(Replica replica, GamePeer<TInput>? owner)
        {
            // An owner with authority starts from the core's state, and no sync follows to bring that up to date.
            if (declaration.OwnerHasAuthority && !IsClaimed(replica))
            {
                Core.SetState(replica.Id, LatestState(replica));
            }
            Core.SetOwner(replica.Id, owner?.Id ?? ClientId.None);
            if (replica.SteppedIn != round && replica.HandedOverIn != round && !IsClaimed(replica))
            {
                handedOver.Add(((Replica<TState>)replica, replica.Peer));
            }
            HandOver((Replica<TState>)replica, owner);
        }

        internal override void Despawn(Replica replica)
        {
            try
            {
                // Its last tick counts: clients are told where it ended.
                if (!IsClaimed(replica))
                {
                    Core.SetState(replica.Id, LatestState(replica));
                }
            }
            catch (NetreckonException error) when (error.Code == ErrorCode.InvalidArgument)
            {
                // A state that cannot be sent, such as one with a NaN, may be just why the game removes it.
            }
            finally
            {
                // An object that throws must not stay for ever.
                Forget(replica);
                Core.Despawn(replica.Id);
            }
        }

        internal override void Forget(Replica replica)
        {
            HandOver((Replica<TState>)replica, null);
            All.Remove(replica.Ticket);
            replica.IsSpawned = false;
        }

        internal override Replica? FirstOwned(GamePeer<TInput> peer)
        {
            LiveList<Replica<TState>>.Enumerator owned = OwnedBy(peer).GetEnumerator();
            return owned.MoveNext() ? owned.Current : null;
        }

        /// <summary>Whether its owner says where it is.</summary>
        internal bool IsClaimed(Replica replica) => declaration.OwnerHasAuthority && replica.Peer is GamePeer<TInput> owner && HasAuthority(owner);

        private static TState LatestState(Replica replica)
        {
            var typed = (Replica<TState>)replica;
            typed.ReadTarget();
            return typed.State;
        }

        /// <summary>A host's player has the server's own object, and so nothing to claim.</summary>
        private bool HasAuthority(GamePeer<TInput> owner) => declaration.OwnerHasAuthority && !(declaration.IsPart && owner.IsHost);

        /// <summary>The raw call writes only what is sent. GetState would clear the members that are the server's own.</summary>
        private void ReadClaim(Replica<TState> replica)
        {
            replica.ReadTarget();
            if (!replica.IsSpawned)
            {
                return;
            }
            using var lease = new Lease(Core);
            fixed (TState* state = &replica.State)
            {
                Status.Check(Raw.nr_server_get_state(lease.Id, replica.Id, state, (nuint)sizeof(TState)));
            }
            replica.WriteTarget();
        }

        /// <summary>It goes by index, because a step may hand over more.</summary>
        private void StepHandedOver(GamePeer<TInput>? owner, in TInput input)
        {
            for (int i = 0; i < handedOver.Count; i++)
            {
                Replica<TState> replica = handedOver[i].Replica;
                if (handedOver[i].Owner == owner && replica.IsSpawned && !IsClaimed(replica))
                {
                    Step(replica, input);
                }
            }
        }

        private void Step(Replica<TState> replica, in TInput input)
        {
            replica.SteppedIn = round;
            replica.ReadTarget();
            declaration.Step(replica.Id, ref replica.State, input);
            replica.WriteTarget();
        }

        private int Gather()
        {
            if (ids.Length < All.Count)
            {
                (ids, states) = (new uint[2 * All.Count], new TState[2 * All.Count]);
            }
            int count = 0;
            foreach (Replica<TState> replica in All)
            {
                if (!IsClaimed(replica))
                {
                    ids[count] = replica.Id;
                    states[count++] = replica.State;
                }
            }
            return count;
        }

        private void Scatter()
        {
            int count = 0;
            foreach (Replica<TState> replica in All)
            {
                if (!IsClaimed(replica))
                {
                    replica.State = states[count++];
                }
            }
        }

        private void HandOver(Replica<TState> replica, GamePeer<TInput>? owner)
        {
            if (replica.Peer is GamePeer<TInput> previous)
            {
                OwnedBy(previous).Remove(replica.OwnedTicket);
            }
            if (owner is not null)
            {
                replica.OwnedTicket = OwnedBy(owner).Add(replica);
            }
            (replica.Peer, replica.OwnerId, replica.HandedOverIn) = (owner, owner?.Id ?? ClientId.None, round);
        }
    }
}
