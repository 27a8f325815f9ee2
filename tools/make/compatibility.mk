# What stays compatible between releases; see docs/compatibility.md.

# ---- The ABI, the bindings and the samples, against their baselines in tests/abi.

EXPORTS := build/abi/exports.txt

.PHONY: check-abi abi-baseline $(EXPORTS)

$(EXPORTS): lib
	@mkdir -p $(@D)
	@nm --dynamic --defined-only --just-symbols $(LIB_DIR)/libnetreckon.so > $@

check-abi: $(EXPORTS) examples ball $(VENV_READY)
	@$(PYTHON) -m tools.abi $<
	@$(PYTHON_ENV) $(VENV)/bin/python -m tools.abi.bindings
	@$(PYTHON) tests/abi_breaks.py $<
	@PYTHONPATH=. $(PYTHON) tests/api_breaks.py

# Writes the baselines for the header's NR_ABI_VERSION. Raise that first, unless it has never been released.
abi-baseline: header $(EXPORTS) examples ball $(VENV_READY)
	@$(PYTHON) -m tools.abi --write $(EXPORTS)
	@$(PYTHON_ENV) $(VENV)/bin/python -m tools.abi.bindings --write

# ---- The wire, against recorded games.

.PHONY: test-protocol check-protocol protocol-recording

# RECORDING=FILE replays that file alone.
RECORDINGS := $(or $(RECORDING),$(wildcard tests/protocol/*.txt))
# The games and coders that are recorded in today's revision, and how the name of each file starts.
RECORDED_GAMES := wide wide-compact narrow-compact narrow-waiting tour tour-compact
RECORDED_PREFIX := tests/protocol/v1-r2-
PROTOCOL_PARTS := $(patsubst %.c,build/obj/%.o,$(wildcard tests/protocol/*/*.c) tests/c/support/check.c)

# $(call replay_each,COMMAND,LABEL) runs a replay program on every recording.
replay_each = for recording in $(or $(RECORDINGS),$(error tests/protocol holds no recording)); do \
    printf '$(2)'; $(1) $$recording || exit 1; done

build/protocol/%: build/obj/tests/protocol/%.o $(PROTOCOL_PARTS) | lib
	@$(call link,$(CC),$(LINK))

test-protocol: build/protocol/replay
	@$(call replay_each,$<)

check-protocol: build/protocol/replay
	@$(call replay_each,$(VALGRIND) $<,valgrind: )

# Records each game of today's revision whose file is missing, and adds it once it replays. No file is ever overwritten.
protocol-recording: build/protocol/record build/protocol/replay
	@for game in $(RECORDED_GAMES); do \
	    kept=$(RECORDED_PREFIX)$$game.txt fresh=build/protocol/$$game.txt; \
	    if [ -e $$kept ]; then echo "Kept $$kept."; continue; fi; \
	    build/protocol/record $$fresh $$game && build/protocol/replay $$fresh && cp $$fresh $$kept || exit 1; \
	    echo "Added $$kept."; done

# ---- The format of recordings, against kept files.

.PHONY: test-kept-recordings kept-recordings

build/recordings/%: build/obj/tests/recordings/%.o build/obj/tests/recordings/game.o $(TEST_SUPPORT) | lib
	@$(call link,$(CC),$(LINK))

test-kept-recordings: build/recordings/play
	@for folder in tests/recordings/v*/; do $< $$folder || exit 1; done

# Records the game into the folder of this version, unless that is there.
kept-recordings: build/recordings/record
	@$< tests/recordings

# ---- The wire, against a build of release 1.0.0.

.PHONY: check-mixed-releases

RELEASED_COMMIT := b6a0845454c0f4d93a2cff2960b642c989c93032
RELEASED_DIR := .tools/release-1.0.0

$(RELEASED_DIR)/.ready:
	@git cat-file -e $(RELEASED_COMMIT) 2>/dev/null || { \
	    echo "This clone lacks commit $(RELEASED_COMMIT), release 1.0.0, which the check builds." >&2; \
	    echo "Run it in a full clone, or after 'git fetch --unshallow'." >&2; exit 1; }
	@rm -rf $(@D) && mkdir -p $(@D)
	@git archive $(RELEASED_COMMIT) | tar -x -C $(@D)
	$(CARGO) build --release --locked --quiet --manifest-path $(@D)/Cargo.toml --target-dir $(@D)/target
	@touch $@

check-mixed-releases: $(RELEASED_DIR)/.ready lib
	@$(PYTHON) tests/mixed_releases.py $(RELEASED_DIR)/bindings/python/netreckon $(RELEASED_DIR)/target/release \
	    bindings/python/netreckon $(LIB_DIR)
