using System;
using System.IO;
using System.Linq;
using System.Numerics;
using static Netreckon.Tests.Check;

namespace Netreckon.Tests
{
    internal static class PacketTests
    {
        private static readonly byte[] Two = { 1, 2 };

        public static void BytesAreThoseOfBinaryWriter()
        {
            string text = new('é', 200);
            using var stream = new MemoryStream();
            using var expected = new BinaryWriter(stream);
            using var writer = new PacketWriter();
            object[] values = { true, (byte)200, (sbyte)-3, (short)-4, (ushort)60000, -6, 7u, long.MinValue, ulong.MaxValue, 1.5f, -2.25, '€', text };
            foreach (object value in values)
            {
                typeof(BinaryWriter).GetMethod("Write", new[] { value.GetType() })!.Invoke(expected, new[] { value });
                typeof(PacketWriter).GetMethod("Write", new[] { value.GetType() })!.Invoke(writer, new[] { value });
            }
            True(stream.ToArray().SequenceEqual(writer.ToArray()), "the bytes match");
            using PacketReader reader = Deliver(writer);
            foreach (object value in values)
            {
                Equal(value, typeof(PacketReader).GetMethod("Read" + value.GetType().Name)!.Invoke(reader, null));
            }
            Equal(reader.Length, reader.Position);
        }

        public static void VectorsAndBitsComeBack()
        {
            using var writer = new PacketWriter();
            Matrix4x4 matrix = Matrix4x4.Identity;
            matrix.M12 = 5;
            writer.Write(matrix);
            writer.Write(new Vector3(1, 2, 3));
            writer.Write(new Vector4(4, 5, 6, 7));
            writer.Write(Quaternion.Identity);
            writer.WriteBits(5, 3);
            writer.Align();
            writer.Write(new PacketColor(9, 8, 7));
            writer.Write(Two);
            Equal(5f, BitConverter.ToSingle(writer.ToArray(), 4));
            using PacketReader reader = Deliver(writer);
            Equal(matrix, reader.ReadMatrix());
            Equal(new Vector3(1, 2, 3), reader.ReadVector3());
            Equal(new Vector4(4, 5, 6, 7), reader.ReadVector4());
            Equal(Quaternion.Identity, reader.ReadQuaternion());
            Equal(5ul, reader.ReadBits(3));
            reader.Align();
            Equal(new PacketColor(9, 8, 7, 255), reader.ReadColor());
            True(reader.ReadBytes(2).SequenceEqual(Two));
        }

        public static void BadBytesAreRefusedInPlace()
        {
            using var reader = new PacketReader();
            reader.Load(new byte[] { 0xff, 0xff, 0xff, 0x7f });
            Refused(ErrorCode.BadPacket, () => reader.ReadSingle());
            Refused(ErrorCode.BadPacket, () => reader.ReadInt64());
            Refused(ErrorCode.BadPacket, () => reader.ReadString());
            Refused(ErrorCode.BadPacket, () => reader.ReadChar());
            Refused(ErrorCode.BadPacket, () => reader.ReadBytes(int.MaxValue), "4 are left");
            Equal(0, reader.PositionBits);
        }
    }
}
