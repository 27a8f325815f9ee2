using System;
using System.IO;
using Netreckon.Interop;

namespace Netreckon
{
    // Recording the match, and cutting clips of it.
    public sealed unsafe partial class Server<TInput> : IRecordedEnd
    {
        private readonly ChunkBuffer chunks = new(Raw.nr_server_next_chunk);

        /// <summary>What it has recorded since it was created.</summary>
        public RecorderStats RecorderStats
        {
            get
            {
                Native.ServerGetRecorderStats(this, out RecorderStats stats);
                return stats;
            }
        }

        bool IRecordedEnd.IsDisposed => Handle.IsDisposed;

        /// <summary>Begins to record to a file, which it replaces.</summary>
        public StreamRecorder RecordToFile(string path, RecorderConfig? config = null) => StreamRecorder.ToFile(this, path, config);

        /// <summary>Begins to record to a stream.</summary>
        public StreamRecorder RecordTo(Stream stream, RecorderConfig? config = null, bool leaveOpen = false) =>
            StreamRecorder.ToStream(this, stream, config, leaveOpen);

        /// <summary>Begins to record the whole match, for a game that stores the chunks itself.</summary>
        public void StartRecording(RecorderConfig? config = null) => Native.ServerStartRecording(this, config);

        /// <summary>Ends the recording. Its last chunk can then be taken.</summary>
        public void StopRecording() => Native.ServerStopRecording(this);

        /// <summary>Ends any recording, and drops the chunks that have not been taken.</summary>
        public void AbandonRecording() => Native.ServerAbandonRecording(this);

        /// <summary>Gives the next finished chunk, if there is one. It is valid until the next call. A recording is its chunks end to end.</summary>
        public bool TryNextChunk(out ReadOnlySpan<byte> chunk) => chunks.TryTake(this, out chunk);

        /// <summary>Marks this tick in the recording, with the game's own code and up to 255 bytes of text as UTF-8.</summary>
        public void AddMarker(uint code, string? text = null)
        {
            using var texts = new Utf8Texts();
            Native.ServerAddMarker(this, code, texts.Add(text));
        }

        /// <summary>From now on, keeps this much of the match to cut clips from, up to 120 seconds. 0 keeps nothing.</summary>
        public void KeepClips(double keptSeconds) => Native.ServerKeepClips(this, keptSeconds);

        /// <summary>Keeps a type's entities out of every clip, or lets them in again.</summary>
        public void WithholdFromClips<TState>(EntityType<TState> type, bool isWithheld = true) where TState : unmanaged =>
            Native.ServerWithholdFromClips(this, structs.IndexOf(type), isWithheld ? 1u : 0u);

        /// <summary>Sends a client the last seconds as a player drew them, in a reliable message whose bytes are a <see cref="Recording"/>.</summary>
        /// <remarks>That is usually large, so it needs the client's <see cref="ClientConfig.MaxMessageBytes"/>, and is best on a channel of its own.</remarks>
        public void SendClip(uint client, uint player, uint channel, uint messageType, ClipConfig? config = null) =>
            Native.ServerSendClip(this, client, player, channel, messageType, config);

        /// <summary>Writes such a clip to a buffer, and returns its length. If that is too short, <see cref="NetreckonException.Needed"/> says how long it must be.</summary>
        public int WriteClip(uint player, Span<byte> buffer, ClipConfig? config = null)
        {
            Native.ServerWriteClip(this, player, config, buffer, out int length);
            return length;
        }
    }
}
