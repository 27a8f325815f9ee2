// A recording that is open for reading, from memory or from a file.
#pragma once

#include "../client.hpp"
#include "files.hpp"

NETRECKON_BEGIN

using RecordingConfig = detail::Config<nr_recording_config, nr_recording_config_init>;
using RecordingInfo = nr_recording_info;
using Marker = nr_marker;
using RecordedPlayer = nr_recorded_player;
using RecordedType = nr_recorded_type;
using RecordedField = nr_recorded_field;

struct RecordedBy {
    enum Value : uint32_t { server = NR_RECORDED_BY_SERVER, client = NR_RECORDED_BY_CLIENT, clip = NR_RECORDED_BY_CLIP };
};

namespace detail {

class FileSource final : public RecordingSource {
public:
    explicit FileSource(std::filesystem::path path) : path_(std::move(path)) {}

    Result<> open(const RecordingConfig &config) {
        std::error_code cause;
        const uint64_t length = std::filesystem::file_size(path_, cause);
        if (cause) return reported(file_failure("open", path_, cause));
        errno = 0;
        file_.open(path_, std::ios::binary);
        if (!file_) return reported(stream_failure("open", path_));
        Result<> done = create(nr_recording_open, length, &config);
        while (done) done = reported(serve_read());
        return done.failed() ? done : Result<>(Code::ok);
    }

    Result<> serve_read() override {
        uint64_t offset = 0;
        size_t length = 0;
        const Result<> asked = returned(nr_recording_next_read(handle(), &offset, &length));
        if (!asked) return asked;
        if (room_.size() < length) room_.resize(length);
        errno = 0;
        file_.clear();
        if (!file_.seekg(static_cast<std::streamoff>(offset))) return stream_failure("read", path_);
        if (file_.read(room_.data(), static_cast<std::streamsize>(length)).bad()) return stream_failure("read", path_);
        // If the file has shrunk, the library says which chunk is lost.
        return returned(nr_recording_give_bytes(handle(), offset, room_.data(), static_cast<size_t>(file_.gcount())));
    }

private:
    std::filesystem::path path_;
    std::ifstream file_;
    std::vector<char> room_;
};

}

/// A recording or a clip. It is cheap to copy, and stays open while a copy is left or a client plays it. The default is
/// none, which is false. So is one that could not be opened with exceptions off.
class Recording {
public:
    /// The part of a file that `next_read` asks for.
    struct Read {
        uint64_t offset;
        size_t length;
    };

    Recording() = default;

    /// Copies one that is all in memory, such as a clip.
    static Recording load(Bytes bytes, const RecordingConfig &config = {}) {
        const auto source = std::make_shared<detail::RecordingSource>();
        return Recording(source, source->create(nr_recording_load, bytes.data(), bytes.size(), &config));
    }

    /// As `load`, for bytes from a peer. What is wrong with them is returned, never thrown.
    static Result<Recording> try_load(Bytes bytes, const RecordingConfig &config = {}) {
        const auto source = std::make_shared<detail::RecordingSource>();
        int32_t status = NR_OK;
        const Result<> checked = source->create([&](nr_recording *made) {
            status = nr_recording_load(bytes.data(), bytes.size(), &config, made);
            return NR_OK;
        });
        const Result<> loaded = checked ? detail::received(status) : checked;
        return {loaded, Recording(source, loaded)};
    }

    /// Reads a file's index. The clients that play it read each chunk as they need it, so use them all from one thread.
    static Recording open_file(const std::filesystem::path &path, const RecordingConfig &config = {}) {
        const auto source = std::make_shared<detail::FileSource>(path);
        return Recording(source, source->open(config));
    }

    /// For the game's own storage, whose bytes it passes on with `next_read` and `give_bytes`.
    static Recording open(uint64_t length, const RecordingConfig &config = {}) {
        const auto source = std::make_shared<detail::RecordingSource>();
        return Recording(source, source->create(nr_recording_open, length, &config));
    }

    explicit operator bool() const { return source_ != nullptr; }
    /// For calls to the C API. The object still owns it.
    nr_recording handle() const { return source_ ? source_->handle() : nr_recording{}; }

    Result<Read> next_read() const {
        return detail::fetch<Read>(
            [&](Read *read) { return nr_recording_next_read(handle(), &read->offset, &read->length); });
    }

    Result<> give_bytes(uint64_t offset, Bytes bytes) const {
        return detail::outcome(nr_recording_give_bytes(handle(), offset, bytes.data(), bytes.size()));
    }

    // What it holds.

    RecordingInfo info() const { return *detail::fetch_struct<RecordingInfo>(nr_recording_get_info, handle()); }
    std::vector<Marker> markers() const { return all<Marker>(nr_recording_get_marker, info().markers); }
    std::vector<RecordedPlayer> players() const { return all<RecordedPlayer>(nr_recording_get_player, info().players); }
    std::vector<RecordedType> types() const { return all<RecordedType>(nr_recording_get_type, info().types); }

    std::vector<RecordedField> fields(uint32_t entity_type) const {
        const auto type = detail::fetch_struct<RecordedType>(nr_recording_get_type, handle(), entity_type);
        return all<RecordedField>(nr_recording_get_field, type->fields, entity_type);
    }

    /// `nr_client_play`. With exceptions off, a failure gives a client that is false.
    template <class Input>
    Client<Input> play(const Manifest<Input> &manifest, const ClientConfig &config = {}) const {
        return Client<Input>(source_, &manifest, config);
    }

    /// The same with no manifest, for a tool. The states are as `types` and `fields` describe them.
    Client<> play(const ClientConfig &config = {}) const { return Client<>(source_, nullptr, config); }

private:
    Recording(std::shared_ptr<detail::RecordingSource> source, Result<> opened)
        : source_(opened ? std::move(source) : nullptr) {}

    template <class Item, class Function, class... Arguments>
    std::vector<Item> all(Function function, uint32_t count, Arguments... arguments) const {
        std::vector<Item> items;
        for (uint32_t index = 0; index < count; index++) {
            items.push_back(*detail::fetch_struct<Item>(function, handle(), arguments..., index));
        }
        return items;
    }

    std::shared_ptr<detail::RecordingSource> source_;
};

NETRECKON_END
