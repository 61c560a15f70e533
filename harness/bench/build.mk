# The harness against its first release, built from this repository's history. See docs/speed.md.

FIRST_RELEASE := a9cf47c
FIRST_TREE := $(BUILD)/bench/$(FIRST_RELEASE)

$(BUILD)/bench/scale: harness/bench/scale.c
	$(call begin,CC)
	$(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) -pthread $(LDFLAGS) -o $@ $<

$(FIRST_TREE)/build/wakecheck:
	$(call begin,GEN)
	git archive $(FIRST_RELEASE) | tar -x -C $(FIRST_TREE)
	$(MAKE) -s -C $(FIRST_TREE) BUILD=build

# ROWS names some of the rows, such as ROWS='reads redis'.
.PHONY: bench bench-harness
bench: bench-harness
bench-harness: all $(BUILD)/bench/scale $(FIRST_TREE)/build/wakecheck
	$(call say,RUN)
	python3 harness/bench/bench.py $(BUILD) $(FIRST_TREE)/build $(ROWS)
