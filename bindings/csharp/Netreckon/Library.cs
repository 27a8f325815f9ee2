using System;
using Netreckon.Interop;

namespace Netreckon
{
    /// <summary>The native library that this binding calls.</summary>
    public static unsafe class Library
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_WEBGL) && !UNITY_EDITOR
        internal const string FileName = "__Internal";
#else
        internal const string FileName = "netreckon";
#endif

        private static volatile bool loaded;

        /// <summary>The release of the native library that is loaded, such as "1.1.0".</summary>
        public static string Version => Utf8Texts.Read(Raw.nr_version());

        /// <summary>The ABI of the native library that is loaded.</summary>
        public static int AbiVersion => (int)Raw.nr_abi_version();

        /// <summary>The first byte of every datagram between a server and a client.</summary>
        public static int ProtocolVersion => Raw.NR_PROTOCOL_VERSION;

        /// <summary>The message number of the game layer's clips, in every language.</summary>
        public static uint ClipMessageType => Raw.NR_CLIP_MESSAGE_TYPE;

        /// <summary>The channels that messages go on are numbered from 0 up to, and not including, this.</summary>
        public static int ChannelCount => Raw.NR_CHANNEL_COUNT;

        /// <summary>Loads the native library and checks its ABI. Creating the first object does this too.</summary>
        /// <exception cref="DllNotFoundException">There is no native library for this platform.</exception>
        /// <exception cref="NetreckonException">The native library is older than this binding.</exception>
        public static void Load()
        {
            // Not a static constructor, which would bury the message in a TypeInitializationException.
            if (!loaded && Raw.nr_check_abi(Raw.NR_ABI_VERSION) != Raw.NR_OK)
            {
                throw new NetreckonException(
                    ErrorCode.VersionMismatch,
                    $"ABI mismatch: this binding needs ABI {Raw.NR_ABI_VERSION}, but the native library that is loaded, " +
                    $"netreckon {Version}, has ABI {Raw.nr_abi_version()}. Replace it, then restart the program or " +
                    "the Unity editor, which never unloads a plugin.");
            }
            loaded = true;
        }
    }
}
