# The tests of the manual.

.PHONY: check-docs
check: check-docs
check-docs: all
	$(call say,TEST)
	python3 docs/docs_test.py $(abspath $(BUILD))
