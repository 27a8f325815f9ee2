using System;
using System.Collections.Generic;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// The description of one of the game's structs, made from its fields and their <see cref="NetFieldAttribute"/>s.
    /// Objects make their own when they are given none. It is immutable, so calls on it may overlap.
    /// </summary>
    public sealed unsafe class Schema<T> : NativeObject where T : unmanaged
    {
        private static Schema<T>? shared;

        /// <summary>Describes the struct.</summary>
        /// <param name="name">The name in messages and manifests. The default is the struct's own.</param>
        /// <param name="overrides">Attributes to use in place of the fields' own, by field name. Each replaces the whole attribute, with its scope.</param>
        public Schema(string? name = null, IReadOnlyDictionary<string, NetFieldAttribute>? overrides = null)
            : this(new SchemaFields<T>(overrides), name ?? SourceName(typeof(T).Name))
        {
        }

        private Schema(SchemaFields<T> fields, string name) : base(fields.Create(name), Raw.nr_schema_destroy) =>
            (Name, FieldNames, HasShots) = (name, fields.Names, fields.HasShots);

        /// <summary>The name in messages and manifests.</summary>
        public string Name { get; }

        /// <summary>The fields' names, in order. A member of a nested struct is "Outer.Inner".</summary>
        public IReadOnlyList<string> FieldNames { get; }

        /// <summary>A hash of what decides the bytes on the wire. It is the same in every language.</summary>
        public ulong Hash
        {
            get
            {
                ulong hash;
                Native.SchemaGetHash(this, &hash);
                return hash;
            }
        }

        /// <summary>What an object uses when it is given no schema: none for <see cref="NoInput"/>.</summary>
        internal static Schema<T>? Default => Bytes.SizeOf<T>() == 0 ? null : shared ??= new Schema<T>();

        /// <summary>Whether a field has <see cref="InputRole.Shot"/>.</summary>
        internal bool HasShots { get; }

        /// <summary>Appends a state to a packet. The audience <see cref="FieldScope.Owner"/> adds the owner's fields.</summary>
        public void Write(PacketWriter packet, in T state, FieldScope audience = FieldScope.Everyone) =>
            Native.SchemaWrite(this, packet, (uint)audience, state);

        /// <summary>Reads a state that was written for the same audience. Fields that were not sent are zero.</summary>
        public T Read(PacketReader packet, FieldScope audience = FieldScope.Everyone)
        {
            T state = default;
            Read(packet, ref state, audience);
            return state;
        }

        /// <summary>Reads into a state, and leaves the fields that were not sent alone.</summary>
        public void Read(PacketReader packet, ref T state, FieldScope audience = FieldScope.Everyone) =>
            Native.SchemaRead(this, packet, (uint)audience, ref state);

        /// <summary>Rounds a state to what a receiver would read.</summary>
        public T Quantize(T state)
        {
            Native.SchemaQuantize(this, ref state);
            return state;
        }

        /// <summary>Rounds the result of the step to a tick in place, so that small motion still adds up.</summary>
        public void QuantizeStep(long tick, ref T state) => Native.SchemaQuantizeStep(this, tick, ref state);

        /// <summary>The state a fraction (0 to 1) of the way between two.</summary>
        public T Blend(T from, T to, double fraction)
        {
            Native.SchemaBlend(this, &from, &to, fraction, &to, sizeof(T));
            return to;
        }

        /// <summary>The name of the first field that differs by more than its tolerance and precision, or null.</summary>
        public string? FirstDifference(T a, T b)
        {
            int field;
            Native.SchemaCompare(this, &a, &b, sizeof(T), &field);
            return field < 0 ? null : FieldNames[field];
        }

        /// <summary>The compiler names a file-local type "&lt;File&gt;F0123__Name", with a hash that makes it too long for a schema.</summary>
        private static string SourceName(string name) =>
            name.StartsWith('<') ? name[(name.IndexOf("__", name.IndexOf('>') + 1, StringComparison.Ordinal) + 2)..] : name;
    }
}
