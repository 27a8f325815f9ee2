using System;
using System.Collections.Generic;
using System.Linq;

namespace Netreckon.Objects
{
    /// <summary>The objects of a server. A host has only these: its client predicts none of them, and draws into the same ones.</summary>
    internal abstract class ServerWorld : ObjectWorld
    {
        protected ServerWorld(IEngine engine, double tickRate) : base(engine, tickRate)
        {
        }

        /// <summary>Has an object sent from now on. One that every end has placed in its level gives its <see cref="PlacedId"/>.</summary>
        internal abstract LiveObject Spawn(int prefab, IEngineObject engineObject, uint ownerId = ClientId.None, uint? placedId = null);

        internal abstract void SetOwner(LiveObject live, uint ownerId);
    }

    internal sealed class ServerWorld<TInput> : ServerWorld where TInput : unmanaged
    {
        private readonly GameServer<TInput> server;
        private readonly PartType<TInput>[][] prefabs;

        /// <summary>Make it before the game sets its handlers, so that those of a tick see what the physics did.</summary>
        internal ServerWorld(GameServer<TInput> server, PartType<TInput>[][] prefabs, IEngine engine, double tickRate) : base(engine, tickRate)
        {
            (this.server, this.prefabs) = (server, prefabs);
            server.BeforeSteps = () =>
            {
                RemoveDead();
                BeginStep();
            };
            server.OnTick(EndStep);
            foreach (PartType<TInput> type in prefabs.SelectMany(parts => parts))
            {
                type.World = this;
            }
            if (server.Host is { } host)
            {
                ShareWith(host);
            }
        }

        internal override LiveObject Spawn(int prefab, IEngineObject engineObject, uint ownerId = ClientId.None, uint? placedId = null)
        {
            GamePeer<TInput>? owner = PeerOf(ownerId);
            // The same object of the last level may still hold the id.
            RemoveDeadAt(placedId);
            PartType<TInput>[] types = prefabs[prefab];
            var live = new LiveObject(this, engineObject, placedId ?? server.TakeIds(types.Length)) { OwnerId = ownerId };
            var parts = new List<LivePart>(types.Length);
            IReadOnlyList<IPart> components = engineObject.Attach(live);
            try
            {
                for (int i = 0; i < types.Length; i++)
                {
                    parts.Add(types[i].SpawnOn(server, live, components[i], owner));
                }
            }
            catch
            {
                parts.ForEach(part => server.Remove(part.Replica!));
                engineObject.Detach(isClosing: true);
                throw;
            }
            live.Parts = parts.ToArray();
            KeepHostFromPredicting(live);
            Add(live);
            return live;
        }

        internal override void SetOwner(LiveObject live, uint ownerId)
        {
            GamePeer<TInput>? owner = PeerOf(ownerId);
            // An owner with authority starts from the state as it is now.
            Array.ForEach(live.Parts, part => part.CatchUp());
            Array.ForEach(live.Parts, part => server.SetOwner(part.Replica!, owner));
            SetOwnerId(live, ownerId);
        }

        /// <summary>On a server that is a despawn.</summary>
        internal override void Lose(LiveObject live)
        {
            if (!live.IsSpawned)
            {
                return;
            }
            // The game's handlers go first, so that they can still set the last state, or send a message to the object.
            Release(live);
            Forget(live);
            Array.ForEach(live.Parts, part => server.Remove(part.Replica!));
        }

        /// <summary>The server removes entities by itself when their owner leaves, or a level begins.</summary>
        protected override bool IsDead(LiveObject live) => base.IsDead(live) || Array.Exists(live.Parts, part => !part.Replica!.IsSpawned);

        private void RemoveDeadAt(uint? id)
        {
            if (id is not null && FindPart(id.Value)?.Object is { } holder && IsDead(holder))
            {
                Lose(holder);
            }
        }

        private GamePeer<TInput>? PeerOf(uint ownerId) => ownerId == ClientId.None
            ? null
            : server.FindPeer(ownerId) ?? throw new NetreckonException(ErrorCode.NotFound, $"there is no player {ownerId} to own the object");

        private void ShareWith(GameHost<TInput> host)
        {
            PlayerId = GameHost<TInput>.HostId;
            foreach (PartType<TInput> type in prefabs.SelectMany(parts => parts))
            {
                type.Watch(host, null, null);
            }
            server.OnJoin(peer =>
            {
                for (int i = 0; peer.IsHost && i < All.Count; i++)
                {
                    KeepHostFromPredicting(All[i]);
                }
            });
        }

        /// <summary>A host draws everything between the last two ticks anyway, and a prediction would step the same object twice.</summary>
        private void KeepHostFromPredicting(LiveObject live)
        {
            if (server.FindPeer(PlayerId) is not { IsConnected: true })
            {
                return;
            }
            foreach (LivePart part in live.Parts.Where(each => each.Replica!.IsSpawned))
            {
                server.Core.SetMode(PlayerId, part.Id, ReplicaMode.Interpolated);
            }
        }
    }
}
