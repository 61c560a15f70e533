# The four small loops. Each is one file, and needs only libc and wakeloop.h.

SMALL_LOOPS := $(MECHANISMS:%=small/%)
SMALL_MODULES := $(SMALL_LOOPS:%=$(HOME_DIR)/loops/%.so)

loops: $(SMALL_MODULES)

$(SMALL_MODULES): $(HOME_DIR)/loops/%.so: impls/%.c impls/wakeloop.h
	$(call begin,CC,$<)
	$(LOOP_COMPILE) $(LDFLAGS) $(LOOP_SHARED) -o $@ $<
