namespace Netreckon.Tests
{
    /// <summary>Runs in a process whose native library is old_library.c.</summary>
    internal static class OldLibrary
    {
        public static void EveryFirstCallNamesTheMismatch()
        {
            Check.Refused(ErrorCode.VersionMismatch, Library.Load, "netreckon 0.9.0, has ABI 0");
            Check.Refused(ErrorCode.VersionMismatch, () => _ = new PacketWriter(), "restart");
            Check.Refused(ErrorCode.VersionMismatch, () => _ = new ClockConfig(), "ABI mismatch");
            Check.Refused(ErrorCode.VersionMismatch, () => _ = new Interpolator<Dot>(), "ABI mismatch");
        }
    }
}
