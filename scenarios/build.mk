# The scenarios, and the subject process that plays them.

SCENARIO_HEADERS := scenarios/scenario.h impls/wakeloop.h
SCENARIO_CFLAGS = $(BASE_CFLAGS) -Iscenarios -Iimpls $(CPPFLAGS) $(CFLAGS) -g
SCENARIO_MODULES := $(patsubst %.c,$(HOME_DIR)/%.so,$(wildcard scenarios/*.c))
SUBJECT := $(HOME_DIR)/subject
SUBJECT_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard harness/subject/*.c))

.PHONY: scenarios
all: scenarios
scenarios: $(SUBJECT) $(SCENARIO_MODULES)

# Symbols are bound at load, or the dynamic linker's instructions would be points.
$(SUBJECT): $(SUBJECT_OBJECTS)
	$(call begin,LD)
	$(CC) $(CFLAGS) $(LDFLAGS) -rdynamic -Wl,-z,now -o $@ $^ -pthread -ldl

$(SUBJECT_OBJECTS): $(BUILD)/%.o: %.c $(wildcard harness/subject/*.h) $(SCENARIO_HEADERS) \
		$(ARCH_FOLDER)/bare_syscall.h
	$(call begin,CC,$<)
	$(CC) $(SCENARIO_CFLAGS) -iquote $(ARCH_FOLDER) -fvisibility=hidden -c -o $@ $<

$(SCENARIO_MODULES): $(HOME_DIR)/%.so: %.c $(SCENARIO_HEADERS)
	$(call begin,CC)
	$(CC) $(SCENARIO_CFLAGS) -fno-optimize-sibling-calls $(LDFLAGS) -shared -fPIC -Wl,-z,now \
		-o $@ $<
