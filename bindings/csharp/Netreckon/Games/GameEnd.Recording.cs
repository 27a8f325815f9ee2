using System;
using System.IO;

namespace Netreckon
{
    // Recording an end to a file or a stream.
    public abstract partial class GameEnd<TInput>
    {
        private readonly LiveList<Action<IOException>> recordingFailureHandlers = new();
        private StreamRecorder? recorder;

        /// <summary>Whether <see cref="StartRecording(string, RecorderConfig)"/> has begun a recording that has not stopped or failed.</summary>
        public bool IsRecording => recorder is { IsRecording: true };

        private protected abstract IRecordedEnd RecordedEnd { get; }

        /// <summary>Records to a file, which it replaces: on a server the whole match, and on a client or a host that player's view.</summary>
        /// <remarks>Each update writes the chunks that are finished, and closing the end writes the last.</remarks>
        public void StartRecording(string path, RecorderConfig? config = null) => recorder = StreamRecorder.ToFile(IdleEnd(), path, config);

        /// <summary>As <see cref="StartRecording(string, RecorderConfig)"/>, to a stream.</summary>
        public void StartRecording(Stream stream, RecorderConfig? config = null, bool leaveOpen = false) =>
            recorder = StreamRecorder.ToStream(IdleEnd(), stream, config, leaveOpen);

        /// <summary>Writes the last chunk and closes the file, if it is recording.</summary>
        public void StopRecording() => WriteRecording(isLast: true);

        /// <summary>Marks this moment in the recording. It does nothing while there is none, so a game can always call it.</summary>
        public void AddMarker(uint code = 0, string? text = null)
        {
            if (RecordedEnd.RecorderStats.Recording)
            {
                RecordedEnd.AddMarker(code, text);
            }
        }

        /// <summary>Sets a handler for when a chunk could not be written, which stops the recording. With none, the call that wrote it throws.</summary>
        public IDisposable OnRecordingFailed(Action<IOException> handler) => recordingFailureHandlers.Subscribe(handler);

        private void WriteRecording(bool isLast = false)
        {
            try
            {
                if (isLast)
                {
                    recorder?.Dispose();
                }
                else
                {
                    recorder?.Update();
                }
            }
            catch (IOException error) when (recordingFailureHandlers.Count > 0)
            {
                foreach (Action<IOException> handler in recordingFailureHandlers)
                {
                    handler(error);
                }
            }
        }

        private IRecordedEnd IdleEnd()
        {
            RefuseIfClosed();
            return IsRecording ? throw new NetreckonException(ErrorCode.InvalidState, "this end is recording already") : RecordedEnd;
        }
    }
}
