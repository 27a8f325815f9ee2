// A server's objects: their ids and owners, their steps, and the batches that sync them.
#pragma once

#include "table.hpp"

#include <algorithm>

NETRECKON_BEGIN

namespace detail {

/// A peer, as far as its objects are concerned.
struct Owner {
    uint32_t id = no_client;
    EntryList owned;
    /// What its first input of this tick steps.
    EntryList due;
    /// It has left, and what it owned has been removed.
    bool is_cleared = false;

    void sweep() { owned.erase(std::remove(owned.begin(), owned.end(), nullptr), owned.end()); }
};

class World {
public:
    World(nr_server server, const Declarations &declared) : server_(server), declared_(declared), table_(declared) {}

    const Table &table() const { return table_; }
    void sweep() { table_.sweep(); }

    /// Keeps a copy of `start`, or with `own` works on that in place. Gives where the state is.
    Result<void *> add(const DeclaredType &type, const void *start, void *own, Owner *owner) {
        if (own && table_.find(type, own)) {
            return {fail(Code::already_exists, "the object has been added already"), nullptr};
        }
        const uint32_t id = free_id();
        const Result<> spawned = outcome(nr_server_spawn(server_, type.number, id, number_of(owner), start, type.size));
        if (spawned.failed()) return {spawned, nullptr};
        last_id_ = id;
        Entry &entry = table_.insert(type, id);
        if (own) table_.relocate(entry, own);
        else std::memcpy(entry.state, start, type.size);
        entry.is_listed = true;
        void *state = entry.state;
        hand_over(entry, owner);
        return {spawned, state};
    }

    Result<> remove(Entry &entry) {
        // Clients are told where it ended. A state that is refused must not keep it from being removed.
        if (!is_claimed(entry)) nr_server_set_state(server_, entry.id, entry.state, entry.type->size);
        return outcome(despawn(entry));
    }

    /// It does not read the states, since the game may have destroyed its own objects as their owner left.
    void clear_up_after(Owner &owner) {
        owner.is_cleared = true;
        for (Entry *entry : owner.owned) {
            if (!entry) continue;
            entry->owner = nullptr;
            despawn(*entry);
        }
        owner.owned.clear();
    }

    /// For when the core has despawned everything.
    void forget_all() {
        for (const DeclaredType &type : declared_.types) {
            for (Entry *entry : table_.of(type)) {
                if (entry->is_listed) forget(*entry);
            }
        }
    }

    Result<> set_owner(Entry &entry, Owner *owner) {
        if (entry.owner == owner) return Result<>(Code::ok);
        // A client that gains authority starts from the state as it is now, since no sync will follow.
        if (entry.type->is_owner_authoritative && !entry.owner) {
            const Result<> set = outcome(nr_server_set_state(server_, entry.id, entry.state, entry.type->size));
            if (set.failed()) return set;
        }
        const Result<> changed = outcome(nr_server_set_owner(server_, entry.id, number_of(owner)));
        if (changed) hand_over(entry, owner);
        return changed;
    }

    /// Reads back the objects that their owners have authority over.
    void read_claims() {
        for (const DeclaredType &type : declared_.types) {
            if (!type.is_owner_authoritative) continue;
            for (Entry *entry : table_.of(type)) {
                if (is_claimed(*entry)) outcome(nr_server_get_state(server_, entry->id, entry->state, type.size));
            }
        }
    }

    /// Fills each owner's `due`, which must be empty. What is added or handed over from here on counts from the next
    /// tick, as it does on a client that predicts it.
    void begin_steps() {
        unowned_due_.clear();
        for (const DeclaredType &type : declared_.types) {
            if (!type.step) continue;
            for (Entry *entry : table_.of(type)) {
                if (is_synced(*entry)) (entry->owner ? entry->owner->due : unowned_due_).push_back(entry);
            }
        }
    }

    /// A tick may have several inputs of one owner's, and what one of them adds is stepped by the next.
    void step_owned(Owner &owner, const void *input, bool is_first_input) {
        step(is_first_input ? owner.due : owner.owned, input);
    }

    void step_unowned(const void *input) { step(unowned_due_, input); }

    /// Rounds one owner's objects, as its client does after each input.
    Result<> commit_owned(const Owner &owner) {
        for (Entry *entry : owner.owned) {
            if (!entry || !entry->type->step || is_claimed(*entry)) continue;
            const Result<> done = outcome(nr_server_commit_state(server_, entry->id, entry->state, entry->type->size));
            if (done.failed()) return done;
        }
        return Result<>(Code::ok);
    }

    Result<> sync() {
        for (const DeclaredType &type : declared_.types) {
            if (const Result<> synced = sync(type); synced.failed()) return synced;
        }
        return Result<>(Code::ok);
    }

private:
    static uint32_t number_of(const Owner *owner) { return owner ? owner->id : no_client; }
    static bool is_claimed(const Entry &entry) { return entry.owner && entry.type->is_owner_authoritative; }
    static bool is_synced(const Entry &entry) { return entry.is_listed && !is_claimed(entry); }

    uint32_t free_id() const {
        uint32_t id = last_id_;
        do id = id % (first_provisional_id - 1) + 1;
        while (table_.find(id));
        return id;
    }

    void hand_over(Entry &entry, Owner *owner) {
        if (entry.owner) *std::find(entry.owner->owned.begin(), entry.owner->owned.end(), &entry) = nullptr;
        if (owner) owner->owned.push_back(&entry);
        entry.owner = owner;
        // The outcome is the same whether its owner left just before or just after.
        if (owner && owner->is_cleared) clear_up_after(*owner);
    }

    int32_t despawn(Entry &entry) {
        const uint32_t id = entry.id;
        forget(entry);
        return nr_server_despawn(server_, id);
    }

    void forget(Entry &entry) {
        hand_over(entry, nullptr);
        table_.erase(entry);
    }

    /// It goes by index, because a step may add objects.
    static void step(const EntryList &list, const void *input) {
        for (size_t index = 0, count = list.size(); index < count; index++) {
            const Entry *entry = list[index];
            if (entry && entry->type->step && is_synced(*entry)) entry->type->step(entry->state, input);
        }
    }

    Result<> sync(const DeclaredType &type) {
        const EntryList &entries = table_.of(type);
        ids_.clear();
        states_.make_room(entries.size() * type.size);
        for (const Entry *entry : entries) {
            if (!is_synced(*entry)) continue;
            std::memcpy(states_.at(ids_.size() * type.size), entry->state, type.size);
            ids_.push_back(entry->id);
        }
        if (ids_.empty()) return Result<>(Code::ok);
        if (!type.step) {
            return outcome(
                nr_server_set_state_batch(server_, type.number, ids_.data(), states_.at(0), type.size, ids_.size()));
        }

        // Clients predict these, so the next step starts from the rounded state, as theirs does.
        const Result<> committed = outcome(
            nr_server_commit_state_batch(server_, type.number, ids_.data(), states_.at(0), type.size, ids_.size()));
        size_t row = 0;
        for (const Entry *entry : entries) {
            if (is_synced(*entry)) std::memcpy(entry->state, states_.at(row++ * type.size), type.size);
        }
        return committed;
    }

    nr_server server_;
    const Declarations &declared_;
    Table table_;
    uint32_t last_id_ = 0;
    EntryList unowned_due_;
    std::vector<uint32_t> ids_;
    StateBuffer states_;
};

}

NETRECKON_END
