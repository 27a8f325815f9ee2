using System;
using System.IO;
using Netreckon.Interop;

namespace Netreckon
{
    // Recording what the client is sent.
    public sealed unsafe partial class Client<TInput> : IRecordedEnd
    {
        private readonly ChunkBuffer chunks = new(Raw.nr_client_next_chunk);

        /// <summary>What it has recorded since it was created.</summary>
        public RecorderStats RecorderStats
        {
            get
            {
                Native.ClientGetRecorderStats(this, out RecorderStats stats);
                return stats;
            }
        }

        bool IRecordedEnd.IsDisposed => Handle.IsDisposed;

        /// <summary>Begins to record to a file, which it replaces.</summary>
        public StreamRecorder RecordToFile(string path, RecorderConfig? config = null) => StreamRecorder.ToFile(this, path, config);

        /// <summary>Begins to record to a stream.</summary>
        public StreamRecorder RecordTo(Stream stream, RecorderConfig? config = null, bool leaveOpen = false) =>
            StreamRecorder.ToStream(this, stream, config, leaveOpen);

        /// <summary>Begins to record this player's view, for a game that stores the chunks itself.</summary>
        public void StartRecording(RecorderConfig? config = null) => Native.ClientStartRecording(this, config);

        /// <summary>Ends the recording. Its last chunk can then be taken.</summary>
        public void StopRecording() => Native.ClientStopRecording(this);

        /// <summary>Ends any recording, and drops the chunks that have not been taken.</summary>
        public void AbandonRecording() => Native.ClientAbandonRecording(this);

        /// <summary>Gives the next finished chunk, if there is one. It is valid until the next call. A recording is its chunks end to end.</summary>
        public bool TryNextChunk(out ReadOnlySpan<byte> chunk) => chunks.TryTake(this, out chunk);

        /// <summary>Marks this frame in the recording, with the game's own code and up to 255 bytes of text as UTF-8.</summary>
        public void AddMarker(uint code, string? text = null)
        {
            using var texts = new Utf8Texts();
            Native.ClientAddMarker(this, code, texts.Add(text));
        }
    }
}
