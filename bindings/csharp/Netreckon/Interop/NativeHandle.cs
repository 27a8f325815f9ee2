using System;
using System.Runtime.InteropServices;

namespace Netreckon.Interop
{
    /// <summary>Owns one of the library's handles. They have 64 bits on every platform, so an IntPtr cannot hold one.</summary>
    internal sealed class NativeHandle : SafeHandle
    {
        private readonly Func<ulong, int> destroy;

        internal NativeHandle(ulong id, Func<ulong, int> destroy) : base(IntPtr.Zero, ownsHandle: true)
        {
            Id = id;
            this.destroy = destroy;
        }

        internal ulong Id { get; }

        /// <summary>True from Dispose on. IsClosed waits for the calls that are running.</summary>
        internal bool IsDisposed { get; private set; }

        public override bool IsInvalid => Id == 0;

        protected override void Dispose(bool disposing)
        {
            IsDisposed = true;
            base.Dispose(disposing);
        }

        protected override bool ReleaseHandle() => destroy(Id) == Raw.NR_OK;
    }
}
