using System;

namespace Netreckon
{
    /// <summary>A call failed, and changed nothing. The message is the library's, and names the cause.</summary>
    public sealed class NetreckonException : Exception
    {
        internal NetreckonException(ErrorCode code, string message) : base(message) => Code = code;

        /// <summary>The kind of failure.</summary>
        public ErrorCode Code { get; }
    }
}
