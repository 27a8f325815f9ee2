namespace Netreckon
{
    // Keeps one type's struct from being taken for another's of the same size.
    public sealed partial class Server<TInput>
    {
        private readonly DeclaredStructs structs;

        /// <summary>Gives the id back, or throws if that entity has another struct.</summary>
        private uint Holding<TState>(uint id) where TState : unmanaged
        {
            if (structs.HasLookalike<TState>())
            {
                structs.RefuseLookalike<TState>(id, GetReplicaInfo(ClientId.None, id).EntityType);
            }
            return id;
        }

        /// <summary>As <see cref="Holding"/>, for an entity that a client saw, which may have despawned since.</summary>
        private uint SeenHolding<TState>(uint client, uint id) where TState : unmanaged
        {
            if (structs.HasLookalike<TState>() && TryGetRewindInfo(client, id, out RewindInfo info))
            {
                structs.RefuseLookalike<TState>(id, info.EntityType);
            }
            return id;
        }
    }
}
