using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Netreckon.Objects
{
    /// <summary>One part of one prefab, which is an entity type of its own. So a type tells a client which prefab to copy.</summary>
    internal abstract class PartType : IDisposable
    {
        protected PartType(TypeConfig config, bool isFree) => (Config, IsFree) = (config, isFree);

        internal TypeConfig Config { get; }

        /// <summary>Whether it has no step, because the game moves it as it likes on the end that has authority.</summary>
        internal bool IsFree { get; }

        internal HitShape[] Shapes { get; set; } = Array.Empty<HitShape>();

        internal abstract bool HasPosition { get; }

        public abstract void Dispose();

        /// <summary>As much of a name as a schema takes.</summary>
        protected static string Fit(string name)
        {
            const int MostBytes = 63;
            Encoding.UTF8.GetEncoder().Convert(name, new byte[MostBytes], flush: true, out int fitting, out _, out _);
            return name.Substring(0, fitting);
        }
    }

    /// <summary>Its calls are virtual and not generic, so that all the code for a state can be compiled ahead of time.</summary>
    internal abstract class PartType<TInput> : PartType where TInput : unmanaged
    {
        protected PartType(TypeConfig config, bool isFree) : base(config, isFree)
        {
        }

        /// <summary>The number of its prefab.</summary>
        internal int Prefab { get; private set; }

        /// <summary>Its place among that prefab's parts.</summary>
        internal uint Place { get; private set; }

        /// <summary>The world that its steps find their parts in.</summary>
        internal ObjectWorld? World { get; set; }

        /// <summary>Declares the parts of each prefab, in order.</summary>
        internal static void Declare(NetGame<TInput> game, PartType<TInput>[][] prefabs)
        {
            for (int prefab = 0; prefab < prefabs.Length; prefab++)
            {
                for (uint place = 0; place < prefabs[prefab].Length; place++)
                {
                    PartType<TInput> type = prefabs[prefab][place];
                    (type.Prefab, type.Place) = (prefab, place);
                    type.Declare(game);
                }
            }
        }

        internal abstract LivePart SpawnOn(GameServer<TInput> server, LiveObject live, IPart component, GamePeer<TInput>? owner);

        /// <summary>Gives each part its replica while the client draws it. The handlers follow that, with the id of the object.</summary>
        internal abstract void Watch(GameClient<TInput> client, Action<PartType<TInput>, uint>? spawned, Action<LiveObject>? despawned);

        /// <summary>Whether the client draws this part of an object, or if allowed has it in its newest view.</summary>
        internal abstract bool HasArrived(GameClient<TInput> client, uint objectId, bool mustBeDrawn);

        internal abstract LivePart ShowOn(GameClient<TInput> client, LiveObject live, IPart component);

        /// <summary>Gives each part that the running step predicts its place there. One that has no object yet is first offered to the handler.</summary>
        internal abstract void BindPredicted(GameClient<TInput> client, Action<PartType<TInput>, uint> missing);

        protected abstract void Declare(NetGame<TInput> game);
    }

    internal sealed class PartType<TState, TInput> : PartType<TInput> where TState : unmanaged where TInput : unmanaged
    {
        internal PartType(string name, TypeConfig config, bool isFree = false, IReadOnlyDictionary<string, NetFieldAttribute>? overrides = null)
            : base(config, isFree) =>
            Schema = new Schema<TState>(Fit(name), overrides);

        internal Schema<TState> Schema { get; }

        internal EntityType<TState> EntityType { get; private set; } = null!;

        internal override bool HasPosition => Config.PositionField is string field
            ? field.Length > 0
            : Schema.FieldNames.Contains("position", StringComparer.OrdinalIgnoreCase);

        public override void Dispose() => Schema.Dispose();

        internal override LivePart SpawnOn(GameServer<TInput> server, LiveObject live, IPart component, GamePeer<TInput>? owner) =>
            new ServerPart<TState, TInput>(live, this, component, live.Id + Place, server, owner);

        internal override void Watch(GameClient<TInput> client, Action<PartType<TInput>, uint>? spawned, Action<LiveObject>? despawned)
        {
            ClientTable<TState, TInput> table = client.TableOf(EntityType);
            table.SpawnHandlers.Add((replica, _) =>
            {
                if (Find(replica.Id) is { } part)
                {
                    part.Drawn = replica;
                    return;
                }
                spawned?.Invoke(this, replica.Id - Place);
            });
            table.DespawnHandlers.Add((replica, _) =>
            {
                if (Find(replica.Id) is { } part)
                {
                    despawned?.Invoke(part.Object);
                    part.Drawn = null;
                }
            });
        }

        internal override bool HasArrived(GameClient<TInput> client, uint objectId, bool mustBeDrawn) =>
            client.TableOf(EntityType).Find(objectId + Place) is not null
            || (!mustBeDrawn && client.Core.TryGetReplicaInfo(objectId + Place, out ReplicaInfo info) && info.EntityType == EntityType.Index);

        internal override LivePart ShowOn(GameClient<TInput> client, LiveObject live, IPart component)
        {
            uint id = live.Id + Place;
            var drawn = (Replica<TState>?)client.TableOf(EntityType).Find(id);
            TState first = drawn?.State ?? (client.Core.TryGetConfirmed(id, out TState confirmed) ? confirmed : default);
            return new ClientPart<TState, TInput>(live, this, component, id, client.Core, first) { Drawn = drawn };
        }

        internal override void BindPredicted(GameClient<TInput> client, Action<PartType<TInput>, uint> missing)
        {
            foreach (PredictedReplica<TState> predicted in client.TableOf(EntityType).Predicted.List())
            {
                if (Find(predicted.Id) is null)
                {
                    missing(this, predicted.Id - Place);
                }
                if (Find(predicted.Id) is ClientPart<TState, TInput> part)
                {
                    part.Predicted = predicted;
                }
            }
        }

        protected override void Declare(NetGame<TInput> game) => EntityType = game.AddPartType(IsFree ? null : Step, Config, Shapes, Schema);

        private LivePart<TState>? Find(uint id) => World!.FindPart(id) is LivePart<TState> part && part.Type == this ? part : null;

        private void Step(uint id, ref TState state, in TInput input)
        {
            if (!World!.IsStepping || Find(id) is not { Object: { IsSpawned: true }, Component: ISteered<TState, TInput> steered })
            {
                return;
            }
            try
            {
                steered.Simulate(ref state, input);
            }
            catch (Exception exception)
            {
                World.Engine.Report(exception, steered);
            }
        }
    }
}
