# The process in which `wakecheck stress` runs a loop. Like the subject, it uses libc alone.

all: $(HOME_DIR)/racer
$(HOME_DIR)/racer: harness/stress/racer/racer.c $(BUILD)/harness/subject/load.o \
		harness/stress/ledger.h
	$(call begin,CC)
	$(CC) $(SCENARIO_CFLAGS) -Iharness $(LDFLAGS) -o $@ $(filter-out %.h,$^) -pthread -ldl
