VERSION := 0.1.0
BUILD ?= build
HOME_DIR := $(BUILD)/lib/wakecheck
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef
BASE_CFLAGS := -std=c11 -D_GNU_SOURCE $(WARNINGS)

.PHONY: all check
all:

-include impls/build.mk scenarios/build.mk harness/build.mk
