using System;
using System.IO;

namespace Netreckon
{
    /// <summary>The calls that a server and a client have alike.</summary>
    internal interface IRecordedEnd
    {
        bool IsDisposed { get; }

        RecorderStats RecorderStats { get; }

        void StartRecording(RecorderConfig? config);

        void StopRecording();

        void AbandonRecording();

        void AddMarker(uint code, string? text);

        bool TryNextChunk(out ReadOnlySpan<byte> chunk);
    }

    /// <summary>
    /// Records a server or a client to a file or a stream. Each chunk is flushed as it comes, so a crash loses only the open one.
    /// Their RecordTo and RecordToFile make one. Dispose of it before them, or the open chunk is lost too.
    /// </summary>
    public sealed class StreamRecorder : IDisposable
    {
        private readonly IRecordedEnd end;
        private readonly bool leaveOpen;
        private Stream? stream;

        /// <summary>The stream is opened last, so that a call which is refused does not empty a file.</summary>
        private StreamRecorder(IRecordedEnd end, Func<Stream> open, RecorderConfig? config, bool leaveOpen)
        {
            (this.end, this.leaveOpen) = (end, leaveOpen);
            if (end.RecorderStats is { Recording: false, WaitingChunks: > 0 })
            {
                throw new NetreckonException(ErrorCode.InvalidState, "chunks of an earlier recording have yet to be taken");
            }
            end.StartRecording(config);
            try
            {
                stream = open();
            }
            catch
            {
                Abandon();
                throw;
            }
        }

        /// <summary>False once it has been disposed of, or has failed.</summary>
        public bool IsRecording => stream is not null;

        /// <summary>Writes the chunks that have been finished. Call it once a frame.</summary>
        /// <exception cref="IOException">They could not be written, or the library had no memory for them. The recording has then stopped, and what was written can still be played.</exception>
        public void Update()
        {
            try
            {
                while (stream is not null && end.TryNextChunk(out ReadOnlySpan<byte> chunk))
                {
                    stream.Write(chunk);
                    stream.Flush();
                }
            }
            catch (NetreckonException error) when (error.Code == ErrorCode.OutOfMemory)
            {
                Abandon();
                throw new IOException(error.Message, error);
            }
            catch when (!end.IsDisposed)
            {
                Abandon();
                throw;
            }
        }

        /// <summary>Ends the recording, writes its last chunk, and closes the stream. It throws as <see cref="Update"/> does.</summary>
        public void Dispose()
        {
            try
            {
                if (stream is not null && !end.IsDisposed)
                {
                    StopEnd();
                    Update();
                }
            }
            finally
            {
                CloseStream();
            }
        }

        internal static StreamRecorder ToStream(IRecordedEnd end, Stream stream, RecorderConfig? config, bool leaveOpen) =>
            (stream ?? throw new ArgumentNullException(nameof(stream))).CanWrite
                ? new StreamRecorder(end, () => stream, config, leaveOpen)
                : throw new ArgumentException("It cannot be written to.", nameof(stream));

        /// <summary>With no buffer, closing the file after a failed write does not fail again.</summary>
        internal static StreamRecorder ToFile(IRecordedEnd end, string path, RecorderConfig? config) =>
            new(end, () => new FileStream(path, FileMode.Create, FileAccess.Write, FileShare.Read, bufferSize: 1), config, leaveOpen: false);

        /// <summary>The game may have stopped it already.</summary>
        private void StopEnd()
        {
            if (end.RecorderStats.Recording)
            {
                end.StopRecording();
            }
        }

        /// <summary>Leaves the end with no chunks waiting, so that it can record to another stream.</summary>
        private void Abandon()
        {
            end.AbandonRecording();
            CloseStream();
        }

        private void CloseStream()
        {
            Stream? closing = stream;
            stream = null;
            if (!leaveOpen)
            {
                closing?.Dispose();
            }
        }
    }
}
