# The Python binding: its tests, and its wheel.

# Put before a command, this lets it import the package from the checkout.
PYTHON_ENV := PYTHONPATH=$(abspath bindings/python) NETRECKON_LIBRARY=$(LIB_DIR)

.PHONY: test-python-scenario
test: test-python-scenario

test-python-scenario: lib
	@$(call scenario_matches,Python,$(PYTHON_ENV) $(PYTHON) tests/scenario/scenario.py)
