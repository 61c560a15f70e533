# The page's style and scripts are embedded in the program.

PAGE_PARTS := $(wildcard harness/report/page/*)
$(BUILD)/objects/harness/report/html.o: $(PAGE_PARTS)

# Chromium is too large for `make deps`, so this is no part of `make check`.
.PHONY: check-page
check-page: all
	$(call say,TEST)
	python3 -B harness/tests/page/page_test.py $(BUILD)
