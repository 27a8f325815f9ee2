using System.Numerics;

namespace NetworkPrediction
{
    /// <summary>What the entities move through. The library only passes it along, so it can be any type.</summary>
    internal sealed class Level
    {
        public Vector2 Size { get; } = new(1067, 600);

        public Vector2 Clamp(Vector2 position) => Vector2.Clamp(position, Vector2.Zero, Size);
    }
}
