# The C and C++ tests, with each compiler and under each checker. Each .c file directly in tests/c, examples/c or
# benches is one program, and the files in a folder's support/ are linked into all of its programs.

CLANG ?= clang
CLANGXX ?= clang++

programs = $(patsubst $(1)/%.c,$(2)/%,$(wildcard $(1)/*.c))
support = $(patsubst %.c,build/obj/%.o,$(wildcard $(1)/support/*.c))
# $(call run_each,PROGRAMS,WORDS_BEFORE_EACH,LABEL) stops at the first program that fails.
run_each = for program in $(1); do printf '$(3)'; $(2) $$program || exit 1; done

# $(call compile,COMPILER_AND_FLAGS) and $(call link,COMPILER,LIBRARIES) are whole recipes.
compile = mkdir -p $(@D) && $(1) -MMD -MP -c $< -o $@
link = mkdir -p $(@D) && $(1) $^ -o $@ $(2)

C_TESTS := $(call programs,tests/c,build/tests)
C_BENCHES := $(call programs,benches,build/bench)
EXAMPLE_SUPPORT := $(call support,examples/c)
TEST_SUPPORT := $(call support,tests/c) $(EXAMPLE_SUPPORT)
WORLD_TESTS := $(filter build/tests/world_%,$(C_TESTS))

build/obj/%.o: %.c
	@$(call compile,$(CC) $(C_FLAGS) -Iexamples/c)

# ---- The seeded scenario. Every language and platform must print the hash in tests/scenario/expected.txt.

.PHONY: test-scenario check-scenario scenario-hash

SCENARIO_HASH := tests/scenario/expected.txt

# $(call scenario_matches,LANGUAGE,COMMAND) fails unless the command succeeds and prints the expected hash.
scenario_matches = hash=$$($(2)) && hash=$$(echo "$$hash" | tr -d '\r') && \
    if [ "$$hash" = "$$(cat $(SCENARIO_HASH))" ]; then echo "scenario in $(1): 1 passed, 0 failed"; else \
    echo "The scenario in $(1) gives $$hash, not $$(cat $(SCENARIO_HASH)). If that is meant, run 'make scenario-hash'." >&2; \
    exit 1; fi

build/scenario/c: build/obj/tests/scenario/scenario.o | lib
	@$(call link,$(CC),$(LINK))

test-scenario: build/scenario/c
	@$(call scenario_matches,C,$<)

check-scenario: build/scenario/c
	@$(call scenario_matches,C under valgrind,$(VALGRIND) $<)

# For a change that is meant to alter packets or drawn states.
scenario-hash: build/scenario/c
	@hash=$$($<) && echo $$hash | tee $(SCENARIO_HASH)

# ---- The C tests.

.PHONY: test-c check-c check-c-quick check-c-slow check-invariants check-limits check-no-transport check-soak check-threads \
    check-embedding

build/tests/%: build/obj/tests/c/%.o $(TEST_SUPPORT) | lib
	@$(call link,$(CC),$(LINK))

test-c: $(C_TESTS)
	@$(call run_each,$^)

check-c: check-c-quick check-c-slow

# The benchmarks are built here so that they cannot stop compiling unnoticed.
check-c-quick: $(filter-out $(WORLD_TESTS),$(C_TESTS)) | $(C_BENCHES)
	@$(call run_each,$^,NR_TEST_BRIEF=1 $(VALGRIND),valgrind: )

check-c-slow: $(WORLD_TESTS)
	@$(call run_each,$^,NR_TEST_BRIEF=1 $(VALGRIND),valgrind: )

build/checked/%: build/obj/tests/c/%.o $(TEST_SUPPORT) | lib-checked
	@$(call link,$(CC),$(call link_from,$(CHECKED_DIR)))

check-invariants: $(C_TESTS:build/tests/%=build/checked/%)
	@$(call run_each,$^,,with invariants checked: )

build/capped/%: build/obj/tests/capped/%.o $(TEST_SUPPORT) | lib
	@$(call link,$(CC),$(LINK))

# The bounds of docs/limits.md, and requests that the system refuses, under a cap of 256 MiB on the address space.
# Besides `limits`, these reach the bounds of their own subjects.
BOUND_TESTS := limits link link_bottleneck lists input_shots input_wire recording_files transport transport_access \
    $(addprefix world_,admission arguments changes channels clips events handover hidden_state input_delay large_messages \
    large_states levels lists parents recordings rivals shots spawns split_screen teams time_scale)

check-limits: $(BOUND_TESTS:%=build/tests/%) $(call programs,tests/capped,build/capped)
	@ulimit -v 262144 && $(call run_each,$^,NR_TEST_BRIEF=1,under a cap: )

build/embedding/heap: build/obj/tests/embedding/heap.o $(TEST_SUPPORT) | lib
	@$(call link,$(CC),$(LINK))

build/embedding/unload: build/obj/tests/embedding/unload.o build/obj/tests/c/support/ledger.o
	@$(call link,$(CC),-ldl -pthread)

# What docs/platforms.md says of the system's heap, and of unloading.
check-embedding: build/embedding/heap build/embedding/unload lib
	@build/embedding/heap
	@build/embedding/unload $(LIB_DIR)/libnetreckon.so

NO_TRANSPORT_DIR := $(abspath $(TARGET_DIR))/no-transport

# It is not optimized, since it is built only to be asked.
check-no-transport: build/obj/tests/no_transport.o build/obj/tests/c/support/check.o build/obj/tests/c/support/ledger.o
	RUSTFLAGS=-Dwarnings $(CARGO) build --quiet --no-default-features --target-dir $(NO_TRANSPORT_DIR)
	@$(CC) $^ -o build/no_transport $(call link_from,$(NO_TRANSPORT_DIR)/debug)
	@build/no_transport

build/soak: build/obj/tests/soak/soak.o $(TEST_SUPPORT) | lib
	@$(call link,$(CC),$(LINK))

check-soak: build/soak
	@$<

TSAN_DIR := build/tsan
TSAN_LIBRARY = $(TSAN_DIR)/$(RUST_HOST)/release/libnetreckon.a
TSAN_RUNTIME = $(wildcard $(shell rustc --print target-libdir)/librustc-*_rt.tsan.a)
# The runtime needs a fixed layout of memory, which wide address randomisation breaks.
TSAN_RUN := setarch --addr-no-randomize $(TSAN_DIR)/threads

# This uses ThreadSanitizer, because Helgrind cannot follow the atomics that lock a handle.
check-threads: build/obj/tests/c/threads.o $(TEST_SUPPORT)
	RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Zsanitizer=thread -Cunsafe-allow-abi-mismatch=sanitizer' \
	    CARGO_PROFILE_RELEASE_LTO=off $(CARGO) rustc --quiet --release --crate-type staticlib \
	    --target $(RUST_HOST) --target-dir $(TSAN_DIR)
	@$(CC) $^ -Wl,--whole-archive $(TSAN_RUNTIME) -Wl,--no-whole-archive $(TSAN_LIBRARY) \
	    -lm -ldl -pthread -o $(TSAN_DIR)/threads
	@$(TSAN_RUN) --race 2>&1 | grep -q 'data race' || { echo "ThreadSanitizer missed a race made on purpose." >&2; exit 1; }
	$(TSAN_RUN)

# ---- The C++ tests, in each of the header's three ways with errors, and the scenario's C++ port.

.PHONY: test-cpp test-cpp-refusals check-cpp

CPP_MODES := throwing no-throw no-exceptions
cpp.no-throw := -DNETRECKON_NO_THROW
cpp.no-exceptions := -fno-exceptions -fno-rtti
CPP_SOURCES := $(basename $(wildcard tests/cpp/*.cpp))
# The header is compiled into games with stricter warnings than ours. Optimizing the tests would only slow the build.
CPP_TEST_FLAGS := $(CXX_FLAGS) -O0 -Wshadow -Wconversion -Wold-style-cast -Wundef -isystem tests/c/support
cpp_tests = $(CPP_MODES:%=build/$(1)/%/run)

# $(call cpp_mode_rules,FOLDER,COMPILER,MODE) builds build/FOLDER/MODE/run.
define cpp_mode_rules
build/obj/$(1)/$(3)/precompiled.hpp.gch: tests/cpp/precompiled.hpp
	@$$(call compile,$(2) $$(CPP_TEST_FLAGS) $(cpp.$(3)) -x c++-header)

build/obj/$(1)/$(3)/%.o: %.cpp build/obj/$(1)/$(3)/precompiled.hpp.gch
	@$$(call compile,$(2) $$(CPP_TEST_FLAGS) $(cpp.$(3)) -include build/obj/$(1)/$(3)/precompiled.hpp)

# This one must read the header itself, under macros that engines define.
build/obj/$(1)/$(3)/tests/cpp/main.o: tests/cpp/main.cpp
	@$$(call compile,$(2) $$(CPP_TEST_FLAGS) $(cpp.$(3)))

build/$(1)/$(3)/run: $(CPP_SOURCES:%=build/obj/$(1)/$(3)/%.o) build/obj/tests/c/support/check.o | lib
	@$$(call link,$(2),$$(LINK))
endef

# $(call cpp_rules,FOLDER,COMPILER) builds the tests in every mode, and build/scenario/FOLDER.
define cpp_rules
$(foreach mode,$(CPP_MODES),$(eval $(call cpp_mode_rules,$(1),$(2),$(mode))))

build/scenario/$(1): build/obj/$(1)/throwing/tests/scenario/scenario.o | lib
	@$$(call link,$(2),$$(LINK))
endef
$(eval $(call cpp_rules,cpp,$(CXX)))

# Each of these must fail to compile, with the words that its first line gives after "Refused: ".
test-cpp-refusals:
	@for source in tests/cpp/refused/*.cpp; do words=$$(sed -n '1s/.*Refused: //p' $$source); \
	    $(CXX) $(CXX_FLAGS) -fsyntax-only $$source 2>&1 | grep 'error' | grep -qF "$${words:?}" || \
	    { echo "$$source was not refused with '$$words'." >&2; exit 1; }; done
	@echo "C++ that must not compile: $(words $(wildcard tests/cpp/refused/*.cpp)) passed, 0 failed"

test-cpp: $(call cpp_tests,cpp) build/scenario/cpp test-cpp-refusals
	@$(call run_each,$(call cpp_tests,cpp))
	@$(call scenario_matches,C++,build/scenario/cpp)
	@for name in $$(grep -oE '\bnr_[a-z0-9_]+\(.' include/netreckon.h | cut -d'(' -f1 | sort -u); do \
	    grep -qw $$name include/netreckon/*.hpp include/netreckon/recording/*.hpp || \
	    { echo "$$name has no C++ wrapper." >&2; exit 1; }; done

check-cpp: $(call cpp_tests,cpp) build/scenario/cpp
	@$(call run_each,$(call cpp_tests,cpp),$(VALGRIND),valgrind: )
	@$(call scenario_matches,C++ under valgrind,$(VALGRIND) build/scenario/cpp)

# ---- The same tests built with Clang, and the C++ ones with each of its standard libraries.

CPP_LIBRARIES := libstdc++ libc++
CLANG_CPP_CHECKS := $(CPP_LIBRARIES:%=check-clang-%)

.PHONY: check-clang check-clang-c $(CLANG_CPP_CHECKS)
check-clang: check-clang-c $(CLANG_CPP_CHECKS)

build/obj/clang/%.o: %.c
	@$(call compile,$(CLANG) $(C_FLAGS) -Iexamples/c)

build/clang/%: build/obj/clang/tests/c/%.o $(TEST_SUPPORT:build/obj/%=build/obj/clang/%) | lib
	@$(call link,$(CLANG),$(LINK))

build/scenario/clang: build/obj/clang/tests/scenario/scenario.o | lib
	@$(call link,$(CLANG),$(LINK))

check-clang-c: $(C_TESTS:build/tests/%=build/clang/%) | build/scenario/clang
	@$(call run_each,$^,NR_TEST_BRIEF=1,Clang: )
	@$(call scenario_matches,C with Clang,build/scenario/clang)

$(foreach library,$(CPP_LIBRARIES),$(eval $(call cpp_rules,clang-$(library),$(CLANGXX) -stdlib=$(library))))

# GCC has already built the other modes with libstdc++.
check-clang-libstdc++: build/clang-libstdc++/throwing/run
check-clang-libc++: $(call cpp_tests,clang-libc++)

$(CLANG_CPP_CHECKS): check-clang-%: | build/scenario/clang-%
	@$(call run_each,$^,,Clang with $*: )
	@$(call scenario_matches,C++ with Clang and $*,build/scenario/clang-$*)
