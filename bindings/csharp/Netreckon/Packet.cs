using System;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>A buffer of bits. As long as only whole bytes are written, its contents are those of XNA's packets.</summary>
    public abstract class Packet : NativeObject
    {
        /// <summary>The bytes that a packet has room for, unless its constructor is told otherwise.</summary>
        public const int DefaultCapacity = 4096;

        private protected Packet(int capacity) : base(Native.PacketCreate(capacity), Raw.nr_packet_destroy)
        {
        }

        /// <summary>The length of the contents, in whole bytes.</summary>
        public int Length => (LengthBits + 7) / 8;

        /// <summary>The length of the contents, in bits.</summary>
        public int LengthBits
        {
            get
            {
                Native.PacketTell(this, out _, out int bits);
                return bits;
            }
        }

        /// <summary>Copies the contents out, and returns their length. The last byte is padded with zero bits.</summary>
        public int CopyTo(Span<byte> buffer)
        {
            Native.PacketGetBytes(this, buffer, out int length);
            return length;
        }

        /// <summary>Copies the contents to a new array.</summary>
        public byte[] ToArray()
        {
            var bytes = new byte[Length];
            CopyTo(bytes);
            return bytes;
        }
    }
}
