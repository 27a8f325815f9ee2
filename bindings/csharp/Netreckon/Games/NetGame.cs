using System;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// What both ends of a game declare: the input, the entity types and the messages, in order. It then serves, hosts or
    /// joins in one call. Each end takes a copy of what has been declared by then, and may outlive this.
    /// </summary>
    public sealed partial class NetGame<TInput> : IDisposable where TInput : unmanaged
    {
        private readonly Manifest<TInput> manifest;
        private readonly TransportConfig transportConfig;
        private readonly Declared<TypeDeclaration<TInput>> types = new(nameof(AddType));
        private readonly Declared<Mailbox<TInput>> messages = new(nameof(AddMessage));
        private readonly bool hasShots;
        private DeclaredClips? clips;

        /// <summary>Creates a game with no types yet. If players send no input, its type is <see cref="NoInput"/>.</summary>
        /// <remarks>The id is any number that tells this game from others, the same at both ends and in a token.</remarks>
        public NetGame(ManifestConfig? config = null, ulong gameId = 0, Schema<TInput>? inputSchema = null)
        {
            (manifest, transportConfig) = (new Manifest<TInput>(config, inputSchema), new TransportConfig { GameId = gameId });
            hasShots = (inputSchema ?? Schema<TInput>.Default) is { HasShots: true };
        }

        /// <summary>Declares an entity type. The server runs its step with the owner's input, and so does the owner, which predicts it.</summary>
        /// <remarks>With no step there is nothing to predict, so by default the owner interpolates it as everyone else does.</remarks>
        public EntityType<TState> AddType<TState>(
            StepReplica<TState, TInput>? step = null, TypeConfig? config = null, ReadOnlySpan<HitShape> shapes = default, Schema<TState>? schema = null)
            where TState : unmanaged
        {
            types.RefuseRepeat(typeof(TState));
            config ??= new TypeConfig();
            if (step is null && config.OwnerMode == ReplicaMode.Default)
            {
                // A copy, since the game may use its config for another type.
                config = new TypeConfig { Raw = config.Raw, PositionField = config.PositionField, RotationField = config.RotationField };
                config.OwnerMode = ReplicaMode.Interpolated;
            }
            EntityType<TState> type = manifest.AddType(config, shapes, schema);
            types.Add(typeof(TState), new TypeDeclaration<TState, TInput>(type, step, config.OwnerMode == ReplicaMode.Authoritative));
            return type;
        }

        /// <summary>Declares a message, which may have no members. Its number is its place among the messages, from 0.</summary>
        public void AddMessage<TMessage>(Delivery delivery = Delivery.Reliable, uint channel = 0, Schema<TMessage>? schema = null)
            where TMessage : unmanaged
        {
            messages.RefuseRepeat(typeof(TMessage));
            CheckChannel(channel);
            if (delivery is not (Delivery.Reliable or Delivery.Unreliable or Delivery.CaughtUp))
            {
                throw new ArgumentOutOfRangeException(nameof(delivery), delivery, "It is no kind of delivery.");
            }
            bool isEmpty = schema is null && Bytes.SizeOf<TMessage>() <= 1 && new StructMembers(typeof(TMessage)).All.Length == 0;
            // NoInput is the struct that stands for no schema.
            uint next = (uint)messages.All.Count;
            uint number = isEmpty ? manifest.AddMessage<NoInput>(next).Number : manifest.AddMessage(next, schema).Number;
            messages.Add(typeof(TMessage), new Mailbox<TMessage, TInput>(number, delivery, channel, isEmpty, new EnumCheck(typeof(TMessage))));
        }

        /// <summary>Has a server keep the last seconds for <see cref="GamePeer{TInput}.TrySendClip"/>, and a client take messages as long as a clip may be.</summary>
        /// <remarks>Other messages on the channel wait behind a clip.</remarks>
        public void AddClips(double keptSeconds = 10, int maxBytes = 4 << 20, uint channel = 3)
        {
            if (keptSeconds is not (> 0 and <= 120))
            {
                throw new ArgumentOutOfRangeException(nameof(keptSeconds), keptSeconds, "It must be above 0, and at most 120.");
            }
            if (maxBytes is < 0 or > 64 << 20)
            {
                throw new ArgumentOutOfRangeException(nameof(maxBytes), maxBytes, "It must be from 0 to 64 MiB.");
            }
            CheckChannel(channel);
            clips = new DeclaredClips(keptSeconds, (ulong)maxBytes, channel);
        }

        /// <summary>Frees the declarations. The ends that were made from them keep working.</summary>
        public void Dispose() => manifest.Dispose();

        /// <summary>As <see cref="AddType"/>, for a part of an engine's object. Several such types may have one struct.</summary>
        internal EntityType<TState> AddPartType<TState>(StepEntity<TState, TInput>? step, TypeConfig config, HitShape[] shapes, Schema<TState> schema)
            where TState : unmanaged
        {
            EntityType<TState> type = manifest.AddType(config, shapes, schema);
            types.Add(typeof(TState), new TypeDeclaration<TState, TInput>(type, step, config.OwnerMode == ReplicaMode.Authoritative));
            return type;
        }

        private static void CheckChannel(uint channel)
        {
            if (channel >= Raw.NR_CHANNEL_COUNT)
            {
                throw new ArgumentOutOfRangeException(nameof(channel), channel, $"It must be from 0 to {Raw.NR_CHANNEL_COUNT - 1}.");
            }
        }
    }
}
