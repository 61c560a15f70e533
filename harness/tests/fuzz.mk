# libFuzzer on each parser, under ASan and UBSan. See docs/internals/fuzzing.md.

FUZZ_SECONDS ?= 60
FUZZ_DIR := $(BUILD)/fuzz
FUZZERS := $(patsubst harness/tests/fuzz/%_fuzz.c,%,$(wildcard harness/tests/fuzz/*_fuzz.c))
FUZZ_CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# Only these are built again with sanitizers. They come first, and so replace the archive's own.
FUZZED_SOURCES := $(wildcard harness/report/*.c) $(patsubst %,harness/base/%.c,json place result) \
	$(patsubst %,harness/trace/%.c,buffer log marks noise normalise pattern roles spelling threads) \
	$(patsubst %,harness/%.c,search/token search/packing search/merge search/results base/signals base/time drivers/words course/rubric \
		course/files tests/fuzz/fuzz tests/support/documents)
FUZZED_OBJECTS := $(FUZZED_SOURCES:%.c=$(FUZZ_DIR)/%.o)

$(FUZZ_DIR)/%.o: %.c
	$(call begin,CC,$<)
	clang $(BASE_CFLAGS) $(HARNESS_CFLAGS) $(FUZZ_CFLAGS) -fsanitize=fuzzer-no-link \
		-MMD -MP -c -o $@ $<

$(FUZZ_DIR)/harness/report/html.o: $(PAGE_PARTS)
$(FUZZ_DIR)/results $(FUZZ_DIR)/baseline: $(FUZZ_DIR)/harness/tests/fuzz/json_mutator.o
$(FUZZERS:%=$(FUZZ_DIR)/%): $(FUZZ_DIR)/%: $(FUZZ_DIR)/harness/tests/fuzz/%_fuzz.o \
		$(FUZZED_OBJECTS) $(HARNESS_ARCHIVE)
	$(call say,LD)
	clang $(FUZZ_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(HARNESS_LIBS)

FUZZ_SEEDS = harness/tests/fuzz/seeds/$*/*
fuzz-rubric check-fuzz-rubric: FUZZ_SEEDS = docs/labs/*/rubric.ini

# A lab is never freed, so looking for leaks after each input would only cost time.
fuzz-rubric check-fuzz-rubric: FUZZ_OPTIONS += -detect_leaks=0

# Fuzzes $* with the corpus folder $(1) and the options $(2). The log is shown if it fails.
define run_fuzzer
	@mkdir -p $(1)
	@cp --backup=numbered $(FUZZ_SEEDS) $(1)
	G_SLICE=always-malloc $< -max_len=8192 -timeout=60 -artifact_prefix=$<- $(FUZZ_OPTIONS) \
		$(2) $(1) 2>$(1).log || { tail -n 60 $(1).log; exit 1; }
	@echo "fuzz $*: $$(grep '^Done' $(1).log)"
endef

.PHONY: fuzz check-fuzz $(FUZZERS:%=fuzz-%) $(FUZZERS:%=check-fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)
$(FUZZERS:%=fuzz-%): fuzz-%: $(FUZZ_DIR)/%
	$(call run_fuzzer,$<.corpus,-max_total_time=$(FUZZ_SECONDS))

# The same inputs every time: one seed, a fresh corpus, and no guidance from compared addresses.
check: check-fuzz
check-fuzz: $(FUZZERS:%=check-fuzz-%)
$(FUZZERS:%=check-fuzz-%): check-fuzz-%: $(FUZZ_DIR)/%
	@rm -rf $<.quick
	$(call run_fuzzer,$<.quick,-seed=1 -runs=1000 -use_cmp=0 -reload=0)

-include $(wildcard $(FUZZ_DIR)/harness/*/*.d $(FUZZ_DIR)/harness/*/*/*.d)
