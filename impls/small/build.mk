# The four small loops. Each is one file, and needs only libc and wakeloop.h.

SMALL_LOOPS := $(MECHANISMS:%=small/%)
SMALL_MODULES := $(SMALL_LOOPS:%=$(HOME_DIR)/loops/%.so)

# Each file defines this for itself, so that a copy of it compiles anywhere.
SMALL_CFLAGS := -U_GNU_SOURCE
$(SMALL_LOOPS:%=tidy/impls/%.c): TIDY_CFLAGS += $(SMALL_CFLAGS)

loops: $(SMALL_MODULES)

$(SMALL_MODULES): $(HOME_DIR)/loops/%.so: impls/%.c impls/wakeloop.h
	$(call begin,CC,$<)
	$(LOOP_COMPILE) $(SMALL_CFLAGS) $(LDFLAGS) $(LOOP_SHARED) -o $@ $<

.PHONY: check-small check-adapter
check: check-small check-adapter

check-small: all
	$(call say,TEST)
	sh impls/small/small_test.sh $(BUILD)/wakecheck $(SMALL_LOOPS)

check-adapter: all
	$(call say,TEST)
	sh impls/small/adapter_test.sh $(abspath $(BUILD))/wakecheck
