# The Rust crate: its builds, its own tests and linters, the files that are generated from it, and the fuzzers.

.PHONY: lib lib-checked test-rust check-rust check-imports

RUST_HOST = $(shell rustc --print host-tuple)
CHECKED_DIR := $(abspath $(TARGET_DIR))/checked

lib:
	@$(CARGO) build --release --quiet

lib-checked:
	@$(CARGO) build --profile checked --quiet

test-rust:
	$(CARGO) test --quiet

check-rust:
	$(CARGO) fmt --check
	$(CARGO) clippy --quiet --all-targets -- -D warnings

check-imports:
	$(PYTHON) tools/check_imports.py src

# ---- The header, and the bindings' raw declarations and the C reference, which are generated from the header.

.PHONY: header check-header declarations check-declarations

header: lib
	@cmp -s $(LIB_DIR)/netreckon.h include/netreckon.h || cp $(LIB_DIR)/netreckon.h include/netreckon.h

check-header: lib
	@diff -u include/netreckon.h $(LIB_DIR)/netreckon.h || { echo "The header has drifted: run 'make generate'." >&2; exit 1; }
	$(CC) -std=c99 $(WARNINGS) -Wpadded -fsyntax-only -x c include/netreckon.h
	$(CXX) -std=c++11 $(WARNINGS) -fsyntax-only -x c++ include/netreckon.h

declarations: header
	@$(PYTHON) -m tools.bindgen

check-declarations:
	$(PYTHON) -m tools.bindgen --check

# ---- THIRD-PARTY.txt, which has the licence notices of the crates that are linked in.

.PHONY: notices check-notices

notices:
	@CARGO=$(CARGO) $(PYTHON) -m tools.notices

check-notices:
	CARGO=$(CARGO) $(PYTHON) -m tools.notices --check

# ---- The fuzzers; see docs/fuzzing.md. `make fuzz` runs each for FUZZ_SECONDS, and keeps its inputs in a corpus.

.PHONY: fuzz fuzz-programs check-fuzz

FUZZ_DIR := tests/fuzz
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard $(FUZZ_DIR)/targets/*.rs)))
FUZZ_SECONDS ?= 600
CARGO_FUZZ := $(or $(shell command -v cargo-fuzz),.tools/bin/cargo-fuzz)
FUZZ_PROGRAMS = $(FUZZ_DIR)/target/$(RUST_HOST)/release
FUZZ_LIMITS := -max_len=1024 -len_control=0 -timeout=60 -rss_limit_mb=1024

# It only starts cargo, so it is not worth optimizing.
.tools/bin/cargo-fuzz:
	$(CARGO) install --quiet --locked --debug --root .tools cargo-fuzz@0.13.2

# The targets choose by whole bytes, so tracing comparisons would only slow them.
fuzz-programs: $(CARGO_FUZZ)
	$(CARGO_FUZZ) build --fuzz-dir $(FUZZ_DIR) --target-dir $(FUZZ_DIR)/target \
	    --sanitizer none --debug-assertions --no-trace-compares --codegen-units 16

fuzz: fuzz-programs
	@for target in $(FUZZ_TARGETS); do \
	    mkdir -p $(FUZZ_DIR)/corpus/$$target $(FUZZ_DIR)/artifacts/$$target && \
	    $(FUZZ_PROGRAMS)/$$target $(FUZZ_DIR)/corpus/$$target $(FUZZ_LIMITS) -max_total_time=$(FUZZ_SECONDS) \
	        -artifact_prefix=$(FUZZ_DIR)/artifacts/$$target/ || exit 1; done

# Fixed inputs, so that it does not pass or fail by chance: even with a seed, libFuzzer's own differ between machines.
# A target that reaches little of the library has stopped working, and fails too.
check-fuzz: fuzz-programs
	$(CARGO) fmt --check --manifest-path $(FUZZ_DIR)/Cargo.toml
	$(CARGO) clippy --quiet --manifest-path $(FUZZ_DIR)/Cargo.toml --target-dir $(FUZZ_DIR)/target -- -D warnings
	@rm -rf build/fuzz && $(PYTHON) tools/fuzz_inputs.py build/fuzz/inputs
	@for target in $(FUZZ_TARGETS); do \
	    $(FUZZ_PROGRAMS)/$$target build/fuzz/inputs $(FUZZ_LIMITS) -runs=0 \
	        -artifact_prefix=build/fuzz/ 2> build/fuzz/$$target.log || { tail -40 build/fuzz/$$target.log; exit 1; }; \
	    awk -v target=$$target '$$2 == "DONE" { edges = $$4 } \
	        END { print "fuzz " target ": the fixed inputs reached " edges " edges"; exit edges < 1500 }' \
	        build/fuzz/$$target.log || exit 1; done
