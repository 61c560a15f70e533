# The harness against a gdb script, and against its own floor. See docs/speed.md.

HARNESS_BENCH_PROGRAMS := $(BUILD)/bench/floor $(BUILD)/bench/scale

$(HARNESS_BENCH_PROGRAMS): $(BUILD)/bench/%: harness/bench/%.c
	$(call begin,CC)
	$(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $<

.PHONY: bench bench-harness
bench: bench-harness
bench-harness: all test-programs $(HARNESS_BENCH_PROGRAMS)
	$(call say,RUN)
	python3 harness/bench/bench.py $(BUILD)
