using System;

namespace Netreckon.Tests
{
    internal static class Check
    {
        public static void True(bool condition, string what = "the condition")
        {
            if (!condition)
            {
                throw new InvalidOperationException($"Not true: {what}");
            }
        }

        public static void Equal<T>(T expected, T actual) => True(Equals(expected, actual), $"{actual} is {expected}");

        public static void Near(double expected, double actual, double within = 1e-4) =>
            True(Math.Abs(expected - actual) <= within, $"{actual} is near {expected}");

        public static T Throws<T>(Action action, string mention = "") where T : Exception
        {
            try
            {
                action();
            }
            catch (T exception)
            {
                True(exception.Message.Contains(mention, StringComparison.Ordinal), $"'{exception.Message}' mentions '{mention}'");
                return exception;
            }
            throw new InvalidOperationException($"No {typeof(T).Name} was thrown.");
        }

        public static void Refused(ErrorCode code, Action action, string mention = "") =>
            Equal(code, Throws<NetreckonException>(action, mention).Code);

        public static PacketReader Deliver(PacketWriter writer)
        {
            var reader = new PacketReader();
            reader.Load(writer.ToArray());
            writer.Clear();
            return reader;
        }
    }
}
