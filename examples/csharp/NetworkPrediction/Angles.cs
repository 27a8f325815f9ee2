using System;
using System.Numerics;

namespace NetworkPrediction
{
    internal static class Angles
    {
        /// <summary>Blends the short way round.</summary>
        public static float Lerp(float from, float to, float t) => from + MathF.IEEERemainder(to - from, MathF.Tau) * t;

        public static float TurnToFace(float rotation, Vector2 stick, float share) =>
            stick == Vector2.Zero ? rotation : Lerp(rotation, MathF.Atan2(-stick.Y, stick.X), share);
    }
}
