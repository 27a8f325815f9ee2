// A client's objects: one for each entity, from its spawn to its despawn, drawn into in place.
#pragma once

#include "../event.hpp"
#include "drawing.hpp"
#include "handlers.hpp"

NETRECKON_BEGIN

namespace detail {

class Scene {
public:
    /// What the game has set for one type.
    struct Listeners {
        std::shared_ptr<std::function<void *(const void *first)>> factory;
        Handlers<void *, const Event &> on_spawn, on_despawn, on_change;
    };

    Scene(nr_client client, const Declarations &declared)
        : client_(client), declared_(declared), table_(declared), listeners_(declared.types.size()),
          on_message_to_(declared.messages.size()) {
        for (const DeclaredType &type : declared.types) batches_.emplace_back(client, type);
    }

    const Table &table() const { return table_; }
    Listeners &listeners(const DeclaredType &type) { return listeners_[type.number]; }
    Handlers<const Entry &, const void *> &on_message_to(const DeclaredMessage &type) {
        return on_message_to_[type.number];
    }

    void sweep() { table_.sweep(); }

    /// `me` is the client's own id, or that of the player that a viewer follows.
    void take(const Event &event, uint32_t me) {
        if (event.kind == EventKind::spawned) {
            spawn(event, me);
            return;
        }
        Entry *entry = table_.find(event.kind == EventKind::spawn_confirmed ? event.provisional_id : event.entity);
        if (!entry) return;
        if (event.kind == EventKind::spawn_confirmed) {
            table_.rename(*entry, event.entity);
        } else if (event.kind == EventKind::owner_changed) {
            entry->is_mine = is_owner(me, event);
        } else if (event.kind == EventKind::field_changed) {
            listeners(*entry->type).on_change.call(entry->state, event);
        } else if (event.kind == EventKind::despawned) {
            despawn(*entry, event);
        }
    }

    /// For a declared message that is addressed to an entity.
    void take_message(const Event &event) {
        const Entry *entry = table_.find(event.entity);
        if (entry) on_message_to_[event.message_type].call(*entry, event.bytes.data());
    }

    Result<> draw() {
        for (DrawnBatch &batch : batches_) {
            if (const Result<> drawn = batch.draw(table_); drawn.failed()) return drawn;
        }
        return Result<>(Code::ok);
    }

private:
    static bool is_owner(uint32_t me, const Event &event) { return me != no_client && event.client == me; }

    bool sample(Entry &entry) {
        return static_cast<bool>(
            outcome(nr_client_sample(client_, entry.type->number, entry.id, entry.state, entry.type->size)));
    }

    /// A blend writes only the fields, and with equal ends it is a copy.
    static void copy_fields(const void *from, Entry &entry) {
        outcome(nr_schema_blend(entry.type->schema, from, from, 0, entry.state, entry.type->size));
    }

    /// A spawn or a despawn has none if the core was out of room for it.
    static void copy_state_in(const Event &event, Entry &entry) {
        if (event.bytes.size() == entry.type->size) copy_fields(event.bytes.data(), entry);
    }

    void spawn(const Event &event, uint32_t me) {
        Entry &entry = table_.insert(declared_.types[event.entity_type], event.entity);
        entry.is_mine = is_owner(me, event);
        entry.is_listed = true;
        // It may have gone or been renamed by now, as when its whole life falls within one frame.
        if (!sample(entry)) copy_state_in(event, entry);
        Listeners &set = listeners(*entry.type);
        // The copy keeps it alive, if it sets another factory.
        if (const auto factory = set.factory) adopt(entry, *factory);
        set.on_spawn.call(entry.state, event);
    }

    /// If the factory fails, the layer's own state serves.
    void adopt(Entry &entry, const std::function<void *(const void *)> &factory) {
        const void *first = entry.state;
        void *own = factory(first);
        if (table_.find(*entry.type, own)) {
            fail(Code::already_exists, "the factory gave a state that another entity is drawn into");
            return;
        }
        table_.relocate(entry, own);
        copy_fields(first, entry);
    }

    void despawn(Entry &entry, const Event &event) {
        const ScopeExit forget([&] { table_.erase(entry); });
        copy_state_in(event, entry);
        // A handler may destroy the game's own object, so no later one may come upon it in a loop.
        entry.is_listed = false;
        listeners(*entry.type).on_despawn.call(entry.state, event);
    }

    nr_client client_;
    const Declarations &declared_;
    Table table_;
    std::vector<DrawnBatch> batches_;
    std::vector<Listeners> listeners_;
    std::vector<Handlers<const Entry &, const void *>> on_message_to_;
};

}

NETRECKON_END
