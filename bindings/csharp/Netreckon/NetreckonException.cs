using System;

namespace Netreckon
{
    /// <summary>A call failed, and changed nothing unless it says so. The message is the library's, and names the cause.</summary>
    public sealed class NetreckonException : Exception
    {
        internal NetreckonException(ErrorCode code, string message, int? needed = null) : base(message) =>
            (Code, Needed) = (code, needed);

        /// <summary>The kind of failure.</summary>
        public ErrorCode Code { get; }

        /// <summary>With <see cref="ErrorCode.BufferTooSmall"/> from a call that fills a span, the length that it must have.</summary>
        public int? Needed { get; }
    }
}
