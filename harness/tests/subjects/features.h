/* What a program of property_test.c may have. */
#ifndef WAKECHECK_TESTS_FEATURES_H
#define WAKECHECK_TESTS_FEATURES_H

enum feature {
    HAS_SIGNAL = 1 << 0,
    HAS_THREAD = 1 << 1,
    HAS_PROCESS = 1 << 2,
    HAS_FILE = 1 << 3,
    HAS_TIME = 1 << 4,
    IS_LOOP = 1 << 5,
};

#endif
