# The Python binding: its tests, and its wheel.

# Put before a command, this lets it import the package from the checkout.
PYTHON_ENV := PYTHONPATH=$(abspath bindings/python) NETRECKON_LIBRARY=$(LIB_DIR)

.PHONY: test-python test-python-scenario check-numpy wheel check-wheel time-python-batch
test: test-python test-python-scenario
check: check-numpy check-wheel
dist: wheel

test-python: lib
	@CC="$(CC)" $(PYTHON_ENV) $(PYTHON) -m unittest discover --quiet --start-directory bindings/python/tests

test-python-scenario: lib
	@$(call scenario_matches,Python,$(PYTHON_ENV) $(PYTHON) tests/scenario/scenario.py)

check-numpy: lib $(VENV_READY)
	@$(PYTHON_ENV) $(VENV)/bin/python -m unittest discover --quiet --start-directory bindings/python/tests --pattern 'numpy_*.py'

wheel: lib $(VENV_READY)
	@rm -f dist/netreckon-*.whl
	@CARGO=$(CARGO) $(VENV)/bin/python -m hatchling build --target wheel --directory dist

check-wheel: wheel
	@$(PYTHON) tests/python_install.py dist/netreckon-*.whl

build/bench/python_baseline.so: benches/python/baseline.c include/netreckon.h | lib
	@mkdir -p $(@D)
	@$(CC) $(C_FLAGS) -shared -fPIC $< -o $@ $(LINK)

time-python-batch: build/bench/python_baseline.so $(VENV_READY)
	@$(PYTHON_ENV) $(VENV)/bin/python benches/python/sample_batch.py $<
