# `make conformance` replays the recorded runs of the two classic programs, and fails unless both are reproduced.

.PHONY: conformance-classics
conformance: conformance-classics

conformance-classics: shared build/bench/tank_reference build/bench/dots_reference
	@build/bench/tank_reference --check $(SHARED)/reference/tank.csv
	@build/bench/dots_reference --check $(SHARED)/reference/dots.csv
