using System;
using System.Collections.Generic;
using System.Linq;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>The rules that turn a struct's members into the fields of its schema.</summary>
    internal sealed unsafe class SchemaFields<T> where T : unmanaged
    {
        private readonly List<(string Name, string? RateOf, nr_field Field, IFixedList? Structs)> found = new();
        private readonly List<(NetFieldAttribute Options, bool IsFitted)> taken = new();
        private readonly Dictionary<string, NetFieldAttribute> overrides;

        internal SchemaFields(IReadOnlyDictionary<string, NetFieldAttribute>? overrides)
        {
            this.overrides = overrides is null ? new() : new(overrides);
            AddMembers(typeof(T), Array.Empty<Member>(), "", Array.Empty<NetFieldAttribute>());
            if (this.overrides.Count > 0)
            {
                throw new ArgumentException($"{typeof(T).Name} has no field '{this.overrides.Keys.First()}'.", nameof(overrides));
            }
        }

        internal string[] Names => found.Select(each => each.Name).ToArray();

        internal bool HasShots => found.Exists(each => each.Field.input_role == (uint)InputRole.Shot);

        internal ulong Create(string name)
        {
            using var texts = new Utf8Texts();
            var fields = new nr_field[found.Count];
            var items = new NativeObject?[found.Count];
            try
            {
                for (int i = 0; i < fields.Length; i++)
                {
                    items[i] = found[i].Structs?.DescribeItem();
                    fields[i] = found[i].Field;
                    fields[i].name = texts.Add(found[i].Name);
                    fields[i].rate_of = texts.Add(found[i].RateOf);
                    fields[i].item = items[i]?.Handle.Id ?? 0;
                }
                fixed (nr_field* first = fields)
                {
                    return Native.SchemaCreate(texts.Add(name), sizeof(T), first, fields.Length);
                }
            }
            finally
            {
                Array.ForEach(items, item => item?.Dispose());
            }
        }

        /// <summary>Adds a struct's members. The attributes of the fields that lead to it come nearest first.</summary>
        private void AddMembers(Type type, Member[] outerPath, string prefix, NetFieldAttribute[] outerAttributes)
        {
            var members = new StructMembers(type);
            if (members.Idle is not null)
            {
                throw new NotSupportedException(
                    $"{typeof(T).Name}.{prefix}{members.Idle} is not an instance field or an automatic property. Put [NetField] on its field.");
            }
            Member[] sent = members.All.Where(each => !each.IsIgnored).ToArray();
            foreach (Member member in sent.Where(each => !(type.IsExplicitLayout && IsAlias(each, sent, outerPath))))
            {
                NetFieldAttribute? own = overrides.Remove(prefix + member.Name, out var given) ? given : member.Options;
                string name = prefix + (own?.Name ?? member.Name);
                Member[] path = outerPath.Append(member).ToArray();
                NetFieldAttribute[] attributes = own is null ? outerAttributes : outerAttributes.Prepend(own).ToArray();
                IFixedList? list = FieldTypes.AsList(member.Type);
                if (FieldTypes.IsNullable(member.Type))
                {
                    throw new NotSupportedException(
                        $"{typeof(T).Name}.{name} is nullable, which a schema cannot hold. Use a value and a bool, or mark it [NetIgnore].");
                }
                if ((list is null ? FieldTypes.Describe<T>(path) : DescribeItem(name, list)) is var (kind, size))
                {
                    string? rateOf = own?.RateOf is string target ? prefix + WireName(members, target) : null;
                    Add(name, rateOf, OptionsOf(member, own is not null, attributes, kind, size).Describe(kind), size, path, list);
                }
                else if (member.Type.IsPrimitive || member.Type.IsPointer)
                {
                    throw new NotSupportedException($"{typeof(T).Name}.{name} has no fixed size to send. Mark it [NetIgnore].");
                }
                else if (own?.RateOf is not null)
                {
                    throw new NotSupportedException($"{typeof(T).Name}.{name} is not a number or a vector, so it cannot be a rate.");
                }
                // What is left is a struct, or a function pointer, which is passed over.
                else if (member.Type.IsValueType)
                {
                    int first = taken.Count;
                    AddMembers(member.Type, path, name + ".", attributes);
                    RefuseUnusedOptions(name, own, first);
                }
            }
        }

        /// <summary>Whether a hidden field only gives other access to the bytes of public ones, as the int in Unity's Color32 does.</summary>
        private static bool IsAlias(Member member, Member[] siblings, Member[] outerPath)
        {
            int[] BytesOf(Member each) => FieldPlaces<T>.BytesOf(outerPath.Append(each).ToArray());
            return !member.Field.IsPublic && member.Options is null && member.Type.IsValueType
                && !BytesOf(member).Except(siblings.Where(each => each.Field.IsPublic).SelectMany(BytesOf)).Any();
        }

        /// <summary>Merges the attributes that reach a field, which come nearest first.</summary>
        private NetFieldAttribute OptionsOf(Member member, bool isMarked, NetFieldAttribute[] attributes, FieldKind kind, int size)
        {
            List<NetFieldAttribute> chain = FieldTypes.WrappedAttributes(member).ToList();
            // An unmarked member takes its struct's attribute whole. If that does not suit it, it takes the options that do.
            bool isFitted = !isMarked && chain.Count == 0 && attributes.Length > 0 && !OuterOptions.Suits(attributes[0], kind, size);
            chain.AddRange(isFitted ? attributes.Prepend(new NetFieldAttribute()) : attributes);
            NetFieldAttribute options = chain.DefaultIfEmpty(new NetFieldAttribute()).Aggregate((inner, outer) => OuterOptions.AddTo(inner, outer, kind));
            taken.Add((options, isFitted));
            return options;
        }

        /// <summary>An option that every member of a struct has turned down is a mistake, such as a precision below 0.</summary>
        private void RefuseUnusedOptions(string name, NetFieldAttribute? options, int first)
        {
            var members = taken.Skip(first).ToArray();
            if (members.Any(each => each.IsFitted)
                && options?.Given.Names.Except(members.SelectMany(each => each.Options.Given.Names)).FirstOrDefault() is string unused)
            {
                throw new NetreckonException(ErrorCode.InvalidArgument, $"the {unused} of {typeof(T).Name}.{name} suits none of its members");
            }
        }

        /// <summary>The kind and bytes of a list's item. A struct's own schema has its size, so it counts as one byte.</summary>
        private static (FieldKind, int) DescribeItem(string name, IFixedList list)
        {
            if (list.Capacity == 0 || FieldTypes.AsList(list.ItemType) is not null)
            {
                throw new NotSupportedException($"{typeof(T).Name}.{name} must have room for an item, and its items cannot be lists.");
            }
            return FieldTypes.Describe(list.ItemType) is var (kind, _) ? (kind, list.ItemSize) : (FieldKind.Struct, 1);
        }

        private void Add(string name, string? rateOf, nr_field field, int size, Member[] path, IFixedList? list)
        {
            var kind = (FieldKind)field.kind;
            if (size % FieldTypes.SizeOf(kind) != 0)
            {
                throw new NotSupportedException($"{typeof(T).Name}.{name} has {size} bytes, which cannot hold the kind {kind}.");
            }
            field.offset = (uint)FieldPlaces<T>.OffsetOf(path);
            field.count = (uint)(size / FieldTypes.SizeOf(kind));
            if (list is not null)
            {
                field.capacity = (uint)list.Capacity;
                field.length_offset = field.offset;
                field.offset += (uint)list.ItemsOffset;
            }
            found.Add((name, rateOf, field, kind == FieldKind.Struct ? list : null));
        }

        /// <summary>Lets RateOf use nameof, also for a field that has another name on the wire.</summary>
        private static string WireName(StructMembers members, string name) =>
            members.All.FirstOrDefault(each => each.Name == name)?.Options?.Name ?? name;
    }
}
