using UnityEngine;
using Numerics = System.Numerics;

namespace Netreckon
{
    /// <summary>Converts Unity's types for packets and hit queries. A state can hold Unity's vectors as they are.</summary>
    public static class UnityConversions
    {
        /// <summary>The same vector in System.Numerics.</summary>
        public static Numerics.Vector2 ToNumerics(this Vector2 value) => new(value.x, value.y);

        /// <summary>The same vector in System.Numerics.</summary>
        public static Numerics.Vector3 ToNumerics(this Vector3 value) => new(value.x, value.y, value.z);

        /// <summary>The same vector in System.Numerics.</summary>
        public static Numerics.Vector4 ToNumerics(this Vector4 value) => new(value.x, value.y, value.z, value.w);

        /// <summary>The same rotation in System.Numerics.</summary>
        public static Numerics.Quaternion ToNumerics(this Quaternion value) => new(value.x, value.y, value.z, value.w);

        /// <summary>The same vector in Unity.</summary>
        public static Vector2 ToUnity(this Numerics.Vector2 value) => new(value.X, value.Y);

        /// <summary>The same vector in Unity.</summary>
        public static Vector3 ToUnity(this Numerics.Vector3 value) => new(value.X, value.Y, value.Z);

        /// <summary>The same vector in Unity.</summary>
        public static Vector4 ToUnity(this Numerics.Vector4 value) => new(value.X, value.Y, value.Z, value.W);

        /// <summary>The same rotation in Unity.</summary>
        public static Quaternion ToUnity(this Numerics.Quaternion value) => new(value.X, value.Y, value.Z, value.W);

        /// <summary>The same color in Unity.</summary>
        public static Color32 ToUnity(this PacketColor value) => new(value.R, value.G, value.B, value.A);

        /// <summary>A hit's point or normal in Unity.</summary>
        public static Vector3 ToUnity(this Double3 value) => new((float)value.X, (float)value.Y, (float)value.Z);

        /// <summary>The same point in doubles, for a shape or a view.</summary>
        public static Double3 ToDouble3(this Vector3 value) => new(value.x, value.y, value.z);

        /// <summary>The same ray, for a lag-compensated query.</summary>
        public static HitRay ToHitRay(this Ray ray, float maxDistance) => new(ray.origin.ToDouble3(), ray.direction.ToDouble3(), maxDistance);

        /// <summary>Writes x and y.</summary>
        public static void Write(this PacketWriter packet, Vector2 value) => packet.Write(value.ToNumerics());

        /// <summary>Writes x, y and z.</summary>
        public static void Write(this PacketWriter packet, Vector3 value) => packet.Write(value.ToNumerics());

        /// <summary>Writes x, y, z and w.</summary>
        public static void Write(this PacketWriter packet, Vector4 value) => packet.Write(value.ToNumerics());

        /// <summary>Writes a quaternion's x, y, z and w.</summary>
        public static void Write(this PacketWriter packet, Quaternion value) => packet.Write(value.ToNumerics());

        /// <summary>Writes red, green, blue and alpha.</summary>
        public static void Write(this PacketWriter packet, Color32 value) => packet.Write(new PacketColor(value.r, value.g, value.b, value.a));
    }
}
