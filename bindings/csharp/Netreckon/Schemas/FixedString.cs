using System;
using System.Runtime.InteropServices;
using System.Text;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>
    /// Text that lies inside a state, as UTF-8: <c>FixedString&lt;Capacity16&lt;byte&gt;&gt;</c> holds up to 16 bytes. Only the
    /// text is sent and compared.
    /// </summary>
    /// <typeparam name="TCapacity">Any struct with no references. Its size is the capacity in bytes.</typeparam>
    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    public unsafe struct FixedString<TCapacity> : IEquatable<FixedString<TCapacity>>, IFixedString where TCapacity : unmanaged
    {
        private TCapacity room;
        private readonly byte terminator;

        /// <summary>Throws if the text does not fit, or holds a null character.</summary>
        public FixedString(ReadOnlySpan<char> text)
        {
            this = default;
            if (!TrySet(text))
            {
                throw new ArgumentException($"'{text.ToString()}' is not text of at most {Capacity} bytes with no null character.", nameof(text));
            }
        }

        /// <summary>The most bytes of UTF-8 that it holds.</summary>
        public readonly int Capacity => sizeof(TCapacity);

        /// <summary>The text as UTF-8, with no copy. It is valid for as long as this string stays where it is.</summary>
        public ReadOnlySpan<byte> Utf8
        {
            get
            {
                Span<byte> bytes = Bytes.Of(ref room);
                int end = bytes.IndexOf(terminator);
                return end < 0 ? bytes : bytes.Slice(0, end);
            }
        }

        /// <summary>Throws if the text does not fit, or holds a null character.</summary>
        public static implicit operator FixedString<TCapacity>(string text) => new(text.AsSpan());

        /// <summary>Whether the two have the same text.</summary>
        public static bool operator ==(FixedString<TCapacity> a, FixedString<TCapacity> b) => a.Equals(b);

        /// <summary>Whether the two have different texts.</summary>
        public static bool operator !=(FixedString<TCapacity> a, FixedString<TCapacity> b) => !a.Equals(b);

        /// <summary>Gives false, and changes nothing, if the text does not fit or holds a null character.</summary>
        public bool TrySet(ReadOnlySpan<char> text)
        {
            if (Encoding.UTF8.GetByteCount(text) > Capacity || text.IndexOf('\0') >= 0)
            {
                return false;
            }
            room = default;
            Encoding.UTF8.GetBytes(text, Bytes.Of(ref room));
            return true;
        }

        /// <summary>Takes as many whole characters as fit, up to any null character. It is for text that a player has typed.</summary>
        public void SetTruncated(ReadOnlySpan<char> text)
        {
            int end = 0;
            for (int bytes = 0; end < text.Length && text[end] != '\0';)
            {
                int length = end + 1 < text.Length && char.IsSurrogatePair(text[end], text[end + 1]) ? 2 : 1;
                bytes += Encoding.UTF8.GetByteCount(text.Slice(end, length));
                if (bytes > Capacity)
                {
                    break;
                }
                end += length;
            }
            this = new(text.Slice(0, end));
        }

        /// <inheritdoc/>
        public override string ToString() => Encoding.UTF8.GetString(Utf8);

        /// <inheritdoc/>
        public bool Equals(FixedString<TCapacity> other) => Utf8.SequenceEqual(other.Utf8);

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is FixedString<TCapacity> other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode()
        {
            HashCode hash = default;
            foreach (byte each in Utf8)
            {
                hash.Add(each);
            }
            return hash.ToHashCode();
        }
    }

    /// <summary>Tells reflection a string's capacity.</summary>
    internal interface IFixedString
    {
        int Capacity { get; }
    }
}
