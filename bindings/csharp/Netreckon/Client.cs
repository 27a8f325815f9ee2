using System;
using System.Diagnostics.CodeAnalysis;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// A player's view of a server's world. Each frame: receive, advance, run the steps, write packets, take events and
    /// sample. It starts to connect at once, and serves one connection: to reconnect, create another.
    /// </summary>
    public sealed unsafe partial class Client<TInput> : NativeObject where TInput : unmanaged
    {
        /// <summary>Creates a client.</summary>
        public Client(Manifest<TInput> manifest, ClientConfig? config = null)
            : base(Native.ClientCreate(manifest, config), Raw.nr_client_destroy)
        {
            structs = manifest.Structs.Copy();
            events = new EventBuffer(manifest.Mtu, structs, Raw.nr_client_next_event);
        }

        /// <summary>Its current figures and counters.</summary>
        public ClientStats Stats
        {
            get
            {
                Native.ClientGetStats(this, out ClientStats stats);
                return stats;
            }
        }

        /// <summary>Has the hello carry the game's own bytes, for a server with <see cref="ServerConfig.ApproveClients"/>. Call it before the first packet.</summary>
        public void SetHello(ReadOnlySpan<byte> bytes) => Native.ClientSetHello(this, bytes);

        /// <summary>Takes a datagram from the server, and throws if it is refused or turns the client away.</summary>
        public Outcome Receive(double now, ReadOnlySpan<byte> bytes) => Native.ClientReceive(this, now, bytes);

        /// <summary>As <see cref="Receive"/>, but gives an error that a peer can cause, and does not throw it: use this on a real socket.</summary>
        public bool TryReceive(double now, ReadOnlySpan<byte> bytes, [NotNullWhen(false)] out NetreckonException? error)
        {
            using var lease = new Lease(this);
            fixed (byte* first = bytes)
            {
                error = Status.PeersError(Raw.nr_client_receive(lease.Id, now, first, (nuint)bytes.Length));
            }
            return error is null;
        }

        /// <summary>Gives the next datagram for the server, if there is one. Call it in a loop, after the steps.</summary>
        public bool TryWritePacket(double now, Span<byte> buffer, out int length) =>
            Native.ClientWritePacket(this, now, buffer, out length) == Outcome.Ok;

        /// <summary>When the next datagram is due if the game does nothing more, or null if there will be none. It is for a game that sleeps.</summary>
        public double? GetNextPacketTime(double now)
        {
            double due;
            return Native.ClientNextPacketTime(this, now, &due) == Outcome.Ok ? due : null;
        }

        /// <summary>Host mode: swaps packets with a server in this process. Call it after the steps, and after the ticks.</summary>
        public void Exchange(double now, Server<TInput> server, uint clientId) => Native.ClientExchange(this, now, server, clientId);

        /// <summary>Ends the connection, and has a goodbye written.</summary>
        public void Disconnect() => Native.ClientDisconnect(this);

        /// <summary>Ends the connection, and tells the server why: the game's own code, and up to 200 bytes of text as UTF-8.</summary>
        public void Disconnect(uint code, string? text = null)
        {
            using var texts = new Utf8Texts();
            Native.ClientDisconnectWith(this, code, texts.Add(text));
        }

        /// <summary>Begins a frame with the player's input, after receiving, whether or not the client is connected.</summary>
        /// <remarks>A client that plays a recording ignores the input. It throws once for a damaged chunk, having gone on after that.</remarks>
        public void Advance(double now, in TInput input)
        {
            if (IsViewer)
            {
                AdvanceViewer(now);
                return;
            }
            Native.ClientAdvance(this, now, input);
        }

        /// <summary>Sets the input of a local player from 1 up, for the next <see cref="Advance"/>, which takes player 0's.</summary>
        public void SetPlayerInput(uint localPlayer, in TInput input) => Native.ClientSetPlayerInput(this, localPlayer, input);

        /// <summary>Gives the next tick to simulate, replays first. For each, get, step and set the predicted entities.</summary>
        public bool TryNextStep(out TInput input, out ClientStep step) => Native.ClientNextStep(this, out input, out step) == Outcome.Ok;

        /// <summary>Gives an entity's simulation state, if the client predicts it or has authority over it.</summary>
        public bool TryGetPredicted<TState>(uint id, out TState state) where TState : unmanaged =>
            Native.ClientGetPredicted(this, PredictedHolding<TState>(id), out state) == Outcome.Ok;

        /// <summary>Writes the simulation states of one type, and returns their number. The span of ids may be empty.</summary>
        public int GetPredictedAll<TState>(EntityType<TState> type, Span<uint> ids, Span<TState> states) where TState : unmanaged
        {
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                int capacity = Bytes.Capacity(states.Length, ids.Length);
                Native.ClientGetPredictedAll(this, structs.IndexOf(type), firstId, first, sizeof(TState), capacity, out int count);
                return count;
            }
        }

        /// <summary>Sets an entity's simulation state, as the result of the step that is running.</summary>
        public void SetPredicted<TState>(uint id, in TState state) where TState : unmanaged =>
            Native.ClientSetPredicted(this, PredictedHolding<TState>(id), state);

        /// <summary>Sets the simulation states of many entities of one type.</summary>
        public void SetPredictedBatch<TState>(EntityType<TState> type, ReadOnlySpan<uint> ids, ReadOnlySpan<TState> states)
            where TState : unmanaged
        {
            int count = Bytes.Count(states.Length, ids.Length, nameof(ids));
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                Native.ClientSetPredictedBatch(this, structs.IndexOf(type), firstId, first, sizeof(TState), count);
            }
        }

        /// <summary>Rounds the running step's result in place, as the server's CommitState does, and sets it.</summary>
        public void CommitPredicted<TState>(uint id, ref TState state) where TState : unmanaged =>
            Native.ClientCommitPredicted(this, PredictedHolding<TState>(id), ref state);

        /// <summary>Rounds and sets the simulation states of many entities of one type.</summary>
        public void CommitPredictedBatch<TState>(EntityType<TState> type, ReadOnlySpan<uint> ids, Span<TState> states)
            where TState : unmanaged
        {
            int count = Bytes.Count(states.Length, ids.Length, nameof(ids));
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                Native.ClientCommitPredictedBatch(this, structs.IndexOf(type), firstId, first, sizeof(TState), count);
            }
        }

        /// <summary>Says that an entity jumps in the step that is running, so that it is not drawn along the way.</summary>
        public void MarkTeleport(uint id) => Native.ClientMarkTeleport(this, id);

        /// <summary>Gives the input that a predicted entity's owner has for the running step. Another player's needs <see cref="TypeConfig.ForwardInputs"/>.</summary>
        public bool TryGetOwnerInput(uint id, out TInput input, out OwnerInputInfo info) =>
            Native.ClientGetOwnerInput(this, id, out input, out info) == Outcome.Ok;

        /// <summary>As <see cref="TryGetOwnerInput"/>, for any one of the owner's local players.</summary>
        public bool TryGetPlayerInput(uint id, uint localPlayer, out TInput input, out OwnerInputInfo info) =>
            Native.ClientGetPlayerInput(this, id, localPlayer, out input, out info) == Outcome.Ok;

        /// <summary>Has each input take effect this many ticks after it is sampled, so that less is predicted and corrected.</summary>
        public void SetInputDelay(uint ticks) => Native.ClientSetInputDelay(this, ticks);

        /// <summary>Spawns an entity of the client's own in the running step, under a provisional id. Its type needs <see cref="TypeConfig.PredictSpawns"/>.</summary>
        /// <remarks>A replay gets <see cref="Outcome.Duplicate"/> and the same id, or <see cref="Outcome.Empty"/> and none once the server has made or refused it.</remarks>
        public Outcome Spawn<TState>(EntityType<TState> type, in TState state, out uint id) where TState : unmanaged
        {
            uint provisional = 0;
            Outcome outcome = Native.ClientSpawn(this, structs.IndexOf(type), state, &provisional);
            id = provisional;
            return outcome;
        }

        /// <summary>Despawns a predicted entity in the running step. It comes back if the server keeps it.</summary>
        public void Despawn(uint id) => Native.ClientDespawn(this, id);

        /// <summary>A reference to an entity that is drawn, or in a step to one that the step is among. For any other id it is none.</summary>
        public EntityReference GetReference(uint id)
        {
            ulong value = 0;
            Native.ClientGetReference(this, id, &value);
            return new EntityReference(value);
        }

        /// <summary>Gives the id of the entity that a reference names, if that is drawn, or in a step if the step is among it.</summary>
        public bool TryResolve(EntityReference reference, out uint id)
        {
            uint found = 0;
            bool isThere = Native.ClientResolve(this, reference.Value, &found) == Outcome.Ok;
            id = found;
            return isThere;
        }

        /// <summary>As the server's Reparent, in a step. It changes nothing, and gives false, if the old or the new parent is not in view.</summary>
        public bool TryReparent<TState>(uint id, EntityReference parent, ref TState state) where TState : unmanaged =>
            Native.ClientReparent(this, PredictedHolding<TState>(Holding<TState>(id)), parent.Value, ref state) == Outcome.Ok;

        /// <summary>Gives one entity as it is to be drawn in this frame, whatever its mode, if it is drawn.</summary>
        public bool TrySample<TState>(EntityType<TState> type, uint id, out TState state) where TState : unmanaged =>
            Native.ClientSample(this, structs.IndexOf(type), id, out state) == Outcome.Ok;

        /// <summary>As <see cref="TrySample"/>, whose pose is in the world, but with the pose relative to the entity's parent.</summary>
        public bool TrySampleLocal<TState>(EntityType<TState> type, uint id, out TState state) where TState : unmanaged =>
            Native.ClientSampleLocal(this, structs.IndexOf(type), id, out state) == Outcome.Ok;

        /// <summary>Writes every drawn entity of one type, and returns their number. The span of ids may be empty.</summary>
        public int SampleAll<TState>(EntityType<TState> type, Span<uint> ids, Span<TState> states) where TState : unmanaged
        {
            fixed (uint* firstId = ids)
            fixed (TState* first = states)
            {
                int capacity = Bytes.Capacity(states.Length, ids.Length);
                Native.ClientSampleAll(this, structs.IndexOf(type), firstId, first, sizeof(TState), capacity, out int count);
                return count;
            }
        }

        /// <summary>Gives the newest state that has come from the server, if the entity is in the newest view.</summary>
        public bool TryGetConfirmed<TState>(uint id, out TState state) where TState : unmanaged =>
            Native.ClientGetConfirmed(this, Holding<TState>(id), out state) == Outcome.Ok;

        /// <summary>Gives an entity's type, owner and mode, if it is in the newest view.</summary>
        public bool TryGetReplicaInfo(uint id, out ReplicaInfo info) => Native.ClientGetReplicaInfo(this, id, out info) == Outcome.Ok;

        /// <summary>The bytes received so far for one field, or with no field for the type's whole records.</summary>
        public double GetFieldBytes<TState>(EntityType<TState> type, string? field = null) where TState : unmanaged
        {
            double bytes;
            Native.ClientGetFieldBytes(this, structs.IndexOf(type), type.FieldIndex(field), &bytes);
            return bytes;
        }

        /// <summary>Takes the oldest entry of the log that <see cref="ClientConfig.MaxCorrections"/> turns on.</summary>
        public bool TryNextCorrection(out Correction correction) => Native.ClientNextCorrection(this, out correction) == Outcome.Ok;
    }
}
