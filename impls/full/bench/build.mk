# The loops beside their peers and beside no loop at all. See docs/loop-speed.md.

LOOP_BENCH := $(BUILD)/impls/full/bench/worker

# The signatures are the interface's, so unused parameters are the rule.
$(LOOP_BENCH): $(wildcard impls/full/bench/*.[ch]) impls/wakeloop.h
	$(call begin,CC)
	$(LOOP_COMPILE) -Wno-unused-parameter $(LDFLAGS) -pthread -o $@ $(filter %.c,$^) -ldl

# BENCH passes options, such as --only=timer.
.PHONY: bench bench-loops test-programs
test-programs: $(LOOP_BENCH)
bench: bench-loops
# Two benchmarks at once would spoil each other.
bench-loops: $(LOOP_BENCH) loops peers | $(if $(filter bench,$(MAKECMDGOALS)),bench-harness)
	$(call say,RUN)
	python3 -B impls/full/bench/bench.py $(BENCH) $(LOOP_BENCH) $(LOOP_MODULES) $(PEER_MODULES)
