# The page's style and scripts are embedded in the program.

PAGE_PARTS := $(wildcard harness/report/page/*)
$(BUILD)/objects/harness/report/html.o: $(PAGE_PARTS)

# Chromium is too large for `make deps`, so this is no part of `make check`.
.PHONY: check-page
check-page: all
	$(call say,TEST)
	python3 -B harness/tests/page/page_test.py $(BUILD)

# The page in Firefox, and under an accessibility checker. It installs both, and is no part of CI.
AXE := $(BUILD)/axe/node_modules/axe-core/axe.min.js
.PHONY: check-page-access
check-page-access: all
	sh harness/deps.sh browser access
	test -f $(AXE) || npm install --prefix $(BUILD)/axe --no-save --ignore-scripts axe-core@4.14.1
	python3 -B harness/tests/page/access_test.py $(BUILD)
