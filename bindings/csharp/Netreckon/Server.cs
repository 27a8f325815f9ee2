using System;
using System.Diagnostics.CodeAnalysis;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// The authority over a replicated world. The game gives it datagrams, the time and its entities' states, and gets
    /// back inputs, events and datagrams. The game numbers its clients and entities as it likes.
    /// </summary>
    public sealed unsafe partial class Server<TInput> : NativeObject where TInput : unmanaged
    {
        /// <summary>Creates a server with an empty world.</summary>
        public Server(Manifest<TInput> manifest, ServerConfig? config = null)
            : base(Native.ServerCreate(manifest, config), Raw.nr_server_destroy)
        {
            structs = manifest.Structs.Copy();
            events = new EventBuffer(manifest.Mtu, structs, Raw.nr_server_next_event);
        }

        /// <summary>Its current figures and counters.</summary>
        public ServerStats Stats
        {
            get
            {
                Native.ServerGetStats(this, out ServerStats stats);
                return stats;
            }
        }

        /// <summary>Ends the running tick and starts the next, if that is due. Call it in a loop, and simulate each.</summary>
        public bool TryNextTick(double now, out long tick)
        {
            long next = 0;
            bool due = Native.ServerNextTick(this, now, &next) == Outcome.Ok;
            tick = next;
            return due;
        }

        /// <summary>When the next tick is due, or null in a pause and before the first. It is for a server that sleeps.</summary>
        public double? GetNextTickTime(double now)
        {
            double due;
            return Native.ServerNextTickTime(this, now, &due) == Outcome.Ok ? due : null;
        }

        /// <summary>Has ticks come this many times as often, from 0.05 to 4. 0 pauses. Clients follow by themselves.</summary>
        public void SetTimeScale(double timeScale) => Native.ServerSetTimeScale(this, timeScale);

        /// <summary>Takes a datagram from a peer, and throws if it is refused. A new client joins by itself.</summary>
        public Outcome Receive(double now, uint client, ReadOnlySpan<byte> bytes) => Native.ServerReceive(this, now, client, bytes);

        /// <summary>As <see cref="Receive"/>, but gives an error that a peer can cause, and does not throw it: use this on a real socket.</summary>
        public bool TryReceive(double now, uint client, ReadOnlySpan<byte> bytes, [NotNullWhen(false)] out NetreckonException? error)
        {
            using var lease = new Lease(this);
            fixed (byte* first = bytes)
            {
                error = Status.PeersError(Raw.nr_server_receive(lease.Id, now, client, first, (nuint)bytes.Length));
            }
            return error is null;
        }

        /// <summary>Gives a peer's next datagram, if there is one. Calls for different clients may overlap.</summary>
        public bool TryWritePacket(double now, uint client, Span<byte> buffer, out int length) =>
            Native.ServerWritePacket(this, now, client, buffer, out length) == Outcome.Ok;

        /// <summary>When a datagram that waits for a peer is due, or null if none will be before the next tick.</summary>
        public double? GetNextPacketTime(double now, uint client)
        {
            double due;
            return Native.ServerNextPacketTime(this, now, client, &due) == Outcome.Ok ? due : null;
        }

        /// <summary>Lets in the client of an <see cref="EventKind.JoinRequest"/>. <see cref="Outcome.Late"/> means that the request no longer waits.</summary>
        public Outcome Accept(uint client, uint request) => Native.ServerAccept(this, client, request);

        /// <summary>As <see cref="Accept"/>, but turns the client away, with the game's own code and up to 200 bytes of text as UTF-8.</summary>
        public Outcome Refuse(uint client, uint request, uint code = 0, string? text = null)
        {
            using var texts = new Utf8Texts();
            return Native.ServerRefuse(this, client, request, code, texts.Add(text));
        }

        /// <summary>Ends a client's connection, and has a goodbye written for it. Its entities stay.</summary>
        public void Disconnect(uint client) => Native.ServerDisconnect(this, client);

        /// <summary>Ends a client's connection, and tells it why: the game's own code, and up to 200 bytes of text as UTF-8.</summary>
        public void Disconnect(uint client, uint code, string? text = null)
        {
            using var texts = new Utf8Texts();
            Native.ServerDisconnectWith(this, client, code, texts.Add(text));
        }

        /// <summary>Despawns every entity.</summary>
        public void DespawnAll() => Native.ServerDespawnAll(this);

        /// <summary>Despawns every entity, and sends a client with <see cref="ClientConfig.LoadsLevels"/> no others until it is ready.</summary>
        public void BeginLevel(uint level) => Native.ServerBeginLevel(this, level);

        /// <summary>Writes the connected clients in rising order, and returns their number.</summary>
        public int GetClients(Span<uint> clients)
        {
            fixed (uint* first = clients)
            {
                Native.ServerGetClients(this, first, clients.Length, out int count);
                return count;
            }
        }

        /// <summary>Changes the ceiling of one client's budget.</summary>
        public void SetBytesPerSecond(uint client, double bytesPerSecond) => Native.ServerSetBytesPerSecond(this, client, bytesPerSecond);

        /// <summary>Sets one client's snapshots a second. It gets every so many of the manifest's, whichever number comes nearest.</summary>
        public void SetSendRate(uint client, double sendRate) => Native.ServerSetSendRate(this, client, sendRate);

        /// <summary>Takes a client's input for the running tick. Its later queries are in the world as it saw it then.</summary>
        public bool TryTakeInput(uint client, out TInput input, out InputInfo info) =>
            Native.ServerTakeInput(this, client, out input, out info) == Outcome.Ok;

        /// <summary>Takes a client's next shot, after its input. Its later queries are in the world as it saw it at that shot.</summary>
        public bool TryTakeShot(uint client, out TInput input, out InputInfo info) =>
            Native.ServerTakeShot(this, client, out input, out info) == Outcome.Ok;

        /// <summary>Gives the input of one of a client's local players, which goes with the one that <see cref="TryTakeInput"/> last gave.</summary>
        public bool TryGetPlayerInput(uint client, uint localPlayer, out TInput input, out InputInfo info) =>
            Native.ServerGetPlayerInput(this, client, localPlayer, out input, out info) == Outcome.Ok;

        /// <summary>As <see cref="TryTakeShot"/>, for any one of a client's local players.</summary>
        public bool TryTakePlayerShot(uint client, uint localPlayer, out TInput input, out InputInfo info) =>
            Native.ServerTakePlayerShot(this, client, localPlayer, out input, out info) == Outcome.Ok;

        /// <summary>Gives the first shape that a ray meets in the world as a client saw it, if any.</summary>
        public bool Raycast(uint client, in HitRay ray, out Hit hit, HitFilter filter = default)
        {
            var (rawRay, rawFilter) = (ray.Raw, filter.Raw);
            return Native.ServerRaycast(this, client, &rawRay, &rawFilter, out hit) == Outcome.Ok;
        }

        /// <summary>Writes every shape that a ray meets in the world as a client saw it, nearest first, and returns their number.</summary>
        public int RaycastAll(uint client, in HitRay ray, Span<Hit> hits, HitFilter filter = default)
        {
            var (rawRay, rawFilter) = (ray.Raw, filter.Raw);
            fixed (Hit* first = hits)
            {
                Native.ServerRaycastAll(this, client, &rawRay, &rawFilter, (nr_hit*)first, sizeof(Hit), hits.Length, out int count);
                return count;
            }
        }

        /// <summary>As <see cref="RaycastAll"/>, for every shape that overlaps one in the world.</summary>
        public int Overlap(uint client, HitShape shape, Span<Hit> hits, HitFilter filter = default)
        {
            nr_hit_filter rawFilter = filter.Raw;
            fixed (Hit* first = hits)
            {
                Native.ServerOverlap(this, client, (nr_shape*)&shape, &rawFilter, (nr_hit*)first, sizeof(Hit), hits.Length, out int count);
                return count;
            }
        }

        /// <summary>Gives an entity as a client saw it, if it was there then. It may have despawned since.</summary>
        /// <remarks>For the shooter's own entity, that is the place to shoot from. For others, it serves the game's own physics.</remarks>
        public bool TryGetRewoundState<TState>(uint client, uint id, out TState state) where TState : unmanaged =>
            Native.ServerGetRewoundState(this, client, SeenHolding<TState>(client, id), out state) == Outcome.Ok;

        /// <summary>Says when a client saw an entity and what has become of it since, if it was there then.</summary>
        public bool TryGetRewindInfo(uint client, uint id, out RewindInfo info) =>
            Native.ServerGetRewindInfo(this, client, id, out info) == Outcome.Ok;

        /// <summary>Writes the <see cref="EntityType{TState}.Index"/> of each type that no view can hide, because no position field was found.</summary>
        /// <returns>Their number, which <see cref="ServerStats.PositionlessTypes"/> also has. It is 0 until a view is set.</returns>
        public int GetPositionlessTypes(Span<uint> entityTypes)
        {
            fixed (uint* first = entityTypes)
            {
                Native.ServerGetPositionlessTypes(this, first, entityTypes.Length, out int count);
                return count;
            }
        }

        /// <summary>One client's figures.</summary>
        public ConnectionStats GetConnectionStats(uint client)
        {
            Native.ServerGetConnectionStats(this, client, out ConnectionStats stats);
            return stats;
        }

        /// <summary>The bytes sent to a client so far for one field, or with no field for the type's whole records.</summary>
        public double GetFieldBytes<TState>(uint client, EntityType<TState> type, string? field = null) where TState : unmanaged
        {
            double bytes;
            Native.ServerGetFieldBytes(this, client, structs.IndexOf(type), type.FieldIndex(field), &bytes);
            return bytes;
        }
    }
}
