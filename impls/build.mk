# What the loops in every folder share.

MECHANISMS := signalfd eventfd pipe pwait

# Reports need line numbers, and a lazily bound call would run the dynamic linker in a handler.
LOOP_COMPILE = $(CC) $(BASE_CFLAGS) -Iimpls -Iimpls/full $(CPPFLAGS) $(CFLAGS) -g -fPIC
LOOP_SHARED := -shared -pthread -Wl,-z,now

.PHONY: loops
all: loops

include $(addprefix impls/,small/build.mk full/build.mk broken/build.mk peers/build.mk)
include impls/full/tests/build.mk impls/full/bench/build.mk
