using System;
using System.Numerics;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>How a call ended, when it did not fail.</summary>
    public enum Outcome
    {
        /// <summary>The call did what was asked.</summary>
        Ok = Raw.NR_OK,
        /// <summary>There is nothing to give right now.</summary>
        Empty = Raw.NR_EMPTY,
        /// <summary>This was seen before, and was dropped.</summary>
        Duplicate = Raw.NR_DUPLICATE,
        /// <summary>Something newer was already taken, or the time for this has passed.</summary>
        Late = Raw.NR_LATE,
    }

    /// <summary>The client ids that stand for no single client.</summary>
    public static class ClientId
    {
        /// <summary>As an owner, the server itself. As the client of a query, the world of the last snapshot.</summary>
        public const uint None = Raw.NR_NO_CLIENT;

        /// <summary>As the receiver of a message, everyone who is connected.</summary>
        public const uint All = Raw.NR_ALL_CLIENTS;
    }

    /// <summary>A team is any number that the game picks, but for this one.</summary>
    public static class TeamId
    {
        /// <summary>The team of a client or an entity that is on none.</summary>
        public const uint None = Raw.NR_NO_TEAM;
    }

    /// <summary>The input type of a game that has none. It has no bytes and needs no schema.</summary>
    public readonly struct NoInput
    {
    }

    /// <summary>A point or a direction in doubles. In 2D, Z is 0.</summary>
    public readonly struct Double3
    {
        /// <summary>Makes one from its components.</summary>
        public Double3(double x, double y, double z = 0) => (X, Y, Z) = (x, y, z);

        /// <summary>The first component.</summary>
        public double X { get; }

        /// <summary>The second component.</summary>
        public double Y { get; }

        /// <summary>The third component.</summary>
        public double Z { get; }

        /// <summary>Widens a vector.</summary>
        public static implicit operator Double3(Vector3 value) => new(value.X, value.Y, value.Z);

        /// <summary>Widens a vector, with a Z of 0.</summary>
        public static implicit operator Double3(Vector2 value) => new(value.X, value.Y);

        /// <summary>Narrows to floats.</summary>
        public static explicit operator Vector3(Double3 value) => new((float)value.X, (float)value.Y, (float)value.Z);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }

    /// <summary>A quaternion, or up to four components of a field, in doubles.</summary>
    public readonly struct Double4
    {
        /// <summary>Makes one from its components.</summary>
        public Double4(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);

        /// <summary>The first component.</summary>
        public double X { get; }

        /// <summary>The second component.</summary>
        public double Y { get; }

        /// <summary>The third component.</summary>
        public double Z { get; }

        /// <summary>The fourth component.</summary>
        public double W { get; }

        /// <summary>Widens a quaternion.</summary>
        public static implicit operator Double4(Quaternion value) => new(value.X, value.Y, value.Z, value.W);

        /// <inheritdoc/>
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z}, {W})");
    }

    /// <summary>A color as XNA sends it: a byte each of red, green, blue and alpha.</summary>
    public readonly struct PacketColor
    {
        /// <summary>Makes one from its channels.</summary>
        public PacketColor(byte r, byte g, byte b, byte a = 255) => (R, G, B, A) = (r, g, b, a);

        /// <summary>Red.</summary>
        public byte R { get; }

        /// <summary>Green.</summary>
        public byte G { get; }

        /// <summary>Blue.</summary>
        public byte B { get; }

        /// <summary>Alpha.</summary>
        public byte A { get; }
    }
}
