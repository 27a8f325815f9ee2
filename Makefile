# `make demo` and `make test` are the two commands to know. docs/testing.md describes the tests and checks, and
# tools/make/ holds the rules.

SHARED ?= ../shared
PYTHON ?= python3
CARGO ?= cargo
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

WARNINGS := -Wall -Wextra -Werror -pedantic
# Fused multiply-adds would make a game's own step differ between platforms.
C_FLAGS := -std=c99 $(WARNINGS) -ffp-contract=off -Iinclude $(CFLAGS)
CXX_FLAGS := -std=c++17 $(WARNINGS) -ffp-contract=off -Iinclude $(CXXFLAGS)
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
LIB_DIR := $(abspath $(TARGET_DIR))/release
link_from = -L$(1) -Wl,-rpath,$(1) -lnetreckon -lm -pthread
LINK := $(call link_from,$(LIB_DIR))
VALGRIND := valgrind --quiet --error-exitcode=9 --leak-check=full

.DEFAULT_GOAL := lib
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: test check check-release release-checks generate examples dist clean

# Each list has its longest jobs first, so that no core is left waiting for one at the end.
test: test-rust test-c test-cpp test-scenario test-protocol test-kept-recordings test-python test-python-scenario test-csharp \
    test-csharp-samples test-action test-arena test-duel test-classics test-playback test-doc-samples test-doc-links

check: check-fuzz check-godot-style check-invariants check-rust check-header check-declarations check-python \
    check-csharp-style check-abi check-clang check-apple check-install check-cmake check-host-wheel check-mono check-ball \
    check-notices check-play check-tutorial check-embedding \
    check-imports check-numpy check-aliases check-limits check-c-quick check-cpp check-scenario check-protocol check-arena check-duel

release-checks: check-soak check-godot check-godot-arena check-godot-package \
    check-platforms check-threads check-wheel check-cross-wheels check-nuget check-unity check-plugins \
    check-cpythons check-mixed-releases check-no-transport check-trimming check-c-slow check-playback check-classics

# No job may start before the packages are installed.
check-release:
	@.ci/install-packages .ci/debian-packages .ci/debian-packages-release
	@$(MAKE) --no-print-directory release-checks

generate: header declarations notices
examples: c-examples csharp
dist: dist-c dist-csharp wheels dist-godot

clean:
	rm -rf build dist target

# The three lists use every core, unless another goal, such as `clean`, is named with them.
ifneq ($(and $(MAKECMDGOALS),$(filter output-sync,$(.FEATURES))),)
ifeq ($(filter-out test check release-checks,$(MAKECMDGOALS)),)
MAKEFLAGS += --jobs=$(JOBS) --output-sync=target
# Cargo and CMake cannot reach make's job server from an ordinary recipe, and would warn of it.
unexport MAKEFLAGS MFLAGS
endif
endif

# A file may use the variables of those before it.
include $(addprefix tools/make/,library.mk c.mk bindings.mk samples.mk native.mk packages.mk package-checks.mk)
include $(addprefix tools/make/,compatibility.mk godot.mk)
-include $(shell find build/obj -name '*.d' 2>/dev/null)
