using System;

namespace Netreckon.Interop
{
    /// <summary>Keeps an object from being freed, by Dispose or by the finalizer, for the length of a call.</summary>
    internal readonly struct Lease : IDisposable
    {
        private readonly NativeHandle? handle;

        /// <summary>A null owner stands for the null handle.</summary>
        internal Lease(NativeObject? owner)
        {
            handle = owner?.Handle;
            if (handle is null)
            {
                return;
            }
            bool added = false;
            try
            {
                if (!handle.IsDisposed)
                {
                    handle.DangerousAddRef(ref added);
                }
            }
            catch (ObjectDisposedException)
            {
                // Another thread has just disposed of it. The exception below names the object, and this one does not.
            }
            if (!added)
            {
                throw new ObjectDisposedException(NameOf(owner!.GetType()));
            }
        }

        internal ulong Id => handle?.Id ?? 0;

        public void Dispose() => handle?.DangerousRelease();

        private static string NameOf(Type type) => type.IsGenericType
            ? $"{type.Name.Split('`')[0]}<{string.Join(", ", Array.ConvertAll(type.GetGenericArguments(), NameOf))}>"
            : type.Name;
    }
}
