// Writes a server's or a client's recording to a file.
#pragma once

#include "../client.hpp"
#include "files.hpp"

NETRECKON_BEGIN

namespace detail {

/// The calls that a server and a client have alike. Each gives a status.
class RecordedEnd {
public:
    RecordedEnd() = default;
    explicit RecordedEnd(nr_server server) : server_(server) {}
    explicit RecordedEnd(nr_client client) : client_(client) {}

    int32_t start(const RecorderConfig &config) const {
        return server_.id ? nr_server_start_recording(server_, &config) : nr_client_start_recording(client_, &config);
    }

    int32_t stats(RecorderStats *found) const {
        return server_.id ? nr_server_get_recorder_stats(server_, found, sizeof *found)
                          : nr_client_get_recorder_stats(client_, found, sizeof *found);
    }

    /// The game may have stopped it already.
    int32_t stop() const {
        RecorderStats found{};
        const int32_t status = stats(&found);
        if (status < 0 || !found.recording) return status;
        return server_.id ? nr_server_stop_recording(server_) : nr_client_stop_recording(client_);
    }

    /// Gives `NR_EMPTY` if it is not recording.
    int32_t add_marker(uint32_t code, const char *text) const {
        RecorderStats found{};
        if (const int32_t status = stats(&found); status < 0) return status;
        if (!found.recording) return NR_EMPTY;
        return server_.id ? nr_server_add_marker(server_, code, text) : nr_client_add_marker(client_, code, text);
    }

    int32_t abandon() const {
        return server_.id ? nr_server_abandon_recording(server_) : nr_client_abandon_recording(client_);
    }

    int32_t next_chunk(std::vector<uint8_t> &room, size_t *length) const {
        return server_.id ? take_chunk(nr_server_next_chunk, server_, room, length)
                          : take_chunk(nr_client_next_chunk, client_, room, length);
    }

private:
    nr_server server_{};
    nr_client client_{};
};

/// A `FileRecorder` whose failures are only returned. After one, it records no more.
class ChunkFile {
public:
    ChunkFile() = default;
    ChunkFile(const ChunkFile &) = delete;
    ChunkFile &operator=(const ChunkFile &) = delete;
    ~ChunkFile() { stop(); }

    bool is_open() const { return file_.is_open(); }

    /// The file is touched last, so that a call which is refused does not empty it.
    Result<> start(RecordedEnd end, const std::filesystem::path &path, const RecorderConfig &config) {
        RecorderStats stats{};
        if (const Result<> known = returned(end.stats(&stats)); !known) return known;
        if (is_open() || stats.recording) return Result<>(Code::invalid_state, "this end is recording already");
        if (stats.waiting_chunks > 0) {
            return Result<>(Code::invalid_state, "chunks of an earlier recording have yet to be taken");
        }
        if (const Result<> started = returned(end.start(config)); !started) return started;
        end_ = end;
        path_ = path;
        errno = 0;
        file_.open(path_, std::ios::binary | std::ios::trunc);
        return file_ ? Result<>(Code::ok) : abandon(stream_failure("create", path_));
    }

    Result<> update() {
        while (is_open()) {
            size_t length = 0;
            const Result<> taken = returned(end_.next_chunk(room_, &length));
            if (taken.failed()) return abandon(taken);
            if (!taken) return Result<>(Code::ok);
            errno = 0;
            file_.write(reinterpret_cast<const char *>(room_.data()), static_cast<std::streamsize>(length));
            if (!file_.flush()) return abandon(stream_failure("write", path_));
        }
        return Result<>(Code::empty);
    }

    Result<> stop() {
        if (!is_open()) return Result<>(Code::empty);
        if (const Result<> stopped = returned(end_.stop()); !stopped) return abandon(stopped);
        if (const Result<> written = update(); !written) return written;
        errno = 0;
        file_.close();
        return file_ ? Result<>(Code::ok) : stream_failure("write", path_);
    }

private:
    /// Leaves the end with no chunks waiting, so that it can record to another file.
    Result<> abandon(Result<> failure) {
        end_.abandon();
        file_.close();
        return failure;
    }

    RecordedEnd end_;
    std::filesystem::path path_;
    std::ofstream file_;
    std::vector<uint8_t> room_;
};

}

/// Records a server or a client to a file, which it replaces. Each chunk is flushed as it comes, so a crash loses only
/// the open one. Destroying it stops the recording, as `stop` does but with no word of a failure. Do that before the
/// server or the client goes.
class FileRecorder {
public:
    /// One that records nothing.
    FileRecorder() = default;

    template <class Input>
    FileRecorder(Server<Input> &server, const std::filesystem::path &path, const RecorderConfig &config = {})
        : FileRecorder(detail::RecordedEnd(server.handle()), path, config) {}

    template <class Input>
    FileRecorder(Client<Input> &client, const std::filesystem::path &path, const RecorderConfig &config = {})
        : FileRecorder(detail::RecordedEnd(client.handle()), path, config) {}

    /// False once it has stopped or failed.
    explicit operator bool() const { return file_ && file_->is_open(); }

    /// Writes the chunks that have been finished. Call it once a frame. A failure, such as a full disk, stops the
    /// recording, and what has been written can still be played. This and `stop` then give `Code::empty`.
    Result<> update() { return file_ ? detail::reported(file_->update()) : Result<>(Code::empty); }

    /// Ends the recording, writes its last chunk and closes the file.
    Result<> stop() { return file_ ? detail::reported(file_->stop()) : Result<>(Code::empty); }

private:
    FileRecorder(detail::RecordedEnd end, const std::filesystem::path &path, const RecorderConfig &config)
        : file_(std::make_unique<detail::ChunkFile>()) {
        detail::reported(file_->start(end, path, config));
    }

    std::unique_ptr<detail::ChunkFile> file_;
};

NETRECKON_END
