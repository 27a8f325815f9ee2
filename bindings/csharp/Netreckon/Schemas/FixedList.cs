using System;
using System.Runtime.InteropServices;

namespace Netreckon
{
    /// <summary>
    /// A list that lies inside a state: <c>FixedList&lt;Item, Capacity32&lt;Item&gt;&gt;</c> holds up to 32 items. Only those in
    /// use are sent, blended and compared.
    /// </summary>
    /// <typeparam name="T">A number, a vector, an <see cref="EntityReference"/>, a <see cref="FixedString{TCapacity}"/>, or a struct of those.</typeparam>
    /// <typeparam name="TCapacity">A struct that is a row of items, such as a <see cref="Capacity32{T}"/> or an inline array.</typeparam>
    public unsafe struct FixedList<T, TCapacity> : IFixedList where T : unmanaged where TCapacity : unmanaged
    {
        private int count;
        private TCapacity room;

        /// <summary>The number of items.</summary>
        public readonly int Count => count;

        /// <summary>The most items that it holds.</summary>
        public readonly int Capacity => sizeof(TCapacity) / sizeof(T);

        /// <summary>The items, with no copy. They are valid for as long as this list stays where it is.</summary>
        public Span<T> Items => Slots.Slice(0, count);

        private Span<T> Slots => MemoryMarshal.Cast<TCapacity, T>(MemoryMarshal.CreateSpan(ref room, 1));

        readonly Type IFixedList.ItemType => typeof(T);

        readonly int IFixedList.ItemSize => sizeof(T);

        readonly int IFixedList.ItemsOffset
        {
            get
            {
                FixedList<T, TCapacity> probe = default;
                return (int)((byte*)&probe.room - (byte*)&probe);
            }
        }

        /// <summary>An item, to read or to change in place.</summary>
        public ref T this[int index] => ref Items[index];

        /// <summary>Lets <c>foreach</c> go over the items.</summary>
        public Span<T>.Enumerator GetEnumerator() => Items.GetEnumerator();

        /// <summary>Adds an item at the end. Throws if the list is full.</summary>
        public void Add(T item) => Insert(count, item);

        /// <summary>Adds an item before the one at an index. Throws if the list is full.</summary>
        public void Insert(int index, T item)
        {
            Span<T> later = Items.Slice(index);
            if (count == Capacity)
            {
                throw new InvalidOperationException($"The list is full: it has room for {Capacity} items.");
            }
            later.CopyTo(Slots.Slice(index + 1));
            Slots[index] = item;
            count++;
        }

        /// <summary>Takes an item out, and keeps the order of the rest.</summary>
        public void RemoveAt(int index)
        {
            Items.Slice(index + 1).CopyTo(Items.Slice(index));
            count--;
        }

        /// <summary>Takes every item out.</summary>
        public void Clear() => count = 0;

        readonly NativeObject IFixedList.DescribeItem() => new Schema<T>();
    }

    /// <summary>Tells reflection a list's layout. The list's own code knows its item's type, even where there is no JIT.</summary>
    internal interface IFixedList
    {
        int Capacity { get; }

        Type ItemType { get; }

        int ItemSize { get; }

        /// <summary>From the start of the list, where its length is.</summary>
        int ItemsOffset { get; }

        NativeObject DescribeItem();
    }
}
