namespace Netreckon.Interop
{
    internal static unsafe class Status
    {
        internal static Outcome Check(int status) => status >= 0 ? (Outcome)status : throw Failure(status);

        /// <summary>The error that a status stands for, or null. It must follow the call, on the same thread.</summary>
        internal static NetreckonException? ErrorOf(int status) =>
            status >= 0 ? null : new NetreckonException((ErrorCode)status, Utf8Texts.Read(Raw.nr_last_error()));

        private static NetreckonException Failure(int status)
        {
            CallbackScope.RethrowCaught();
            return ErrorOf(status)!;
        }
    }
}
