namespace Netreckon.Interop
{
    /// <summary>Turns statuses into outcomes and errors. Each method must follow its call, on the same thread.</summary>
    internal static unsafe class Status
    {
        internal static Outcome Check(int status, nuint needed = 0) => status >= 0 ? (Outcome)status : throw Failure(status, needed);

        /// <summary>The error that a peer's datagram caused, or null. The game's own mistakes are thrown.</summary>
        internal static NetreckonException? PeersError(int status) => (ErrorCode)status switch
        {
            >= 0 => null,
            ErrorCode.BadPacket or ErrorCode.Disconnected or ErrorCode.Limit or ErrorCode.VersionMismatch or ErrorCode.SchemaMismatch
                => Failure(status),
            _ => throw Failure(status),
        };

        private static NetreckonException Failure(int status, nuint needed = 0)
        {
            CallbackScope.RethrowCaught();
            var code = (ErrorCode)status;
            int? room = code == ErrorCode.BufferTooSmall && needed > 0 ? checked((int)needed) : null;
            return new NetreckonException(code, Utf8Texts.Read(Raw.nr_last_error()), room);
        }
    }
}
