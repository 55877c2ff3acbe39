# Ray, which the tests need, has no build for Python 3.15 yet.
PYTHON ?= $(shell python3.14 -c "import sys; print(sys.executable)" 2>/dev/null || echo python3)
BIN := .venv/bin

.PHONY: demo test lint bench faults

demo: .venv/base
	$(BIN)/crowdgauge demo

test: .venv/test
	$(BIN)/pytest -n 5 --dist loadgroup --no-loadscope-reorder

lint: .venv/lint node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

BENCHMARKS := network cameras load commands scale starts decoding loop_filter substreams console \
	accuracy alerting trust areas motion motion_cost history history_cost history_kills replay
bench: .venv/bench
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done

faults: .venv/bench
	$(BIN)/pytest tests/system/test_all_clears.py tests/system/test_destinations.py tests/alerts tests/crowdgauge/test_pipeline.py
	$(BIN)/python -m benchmarks.delivery
	$(BIN)/python -m benchmarks.faults
	$(BIN)/python -m benchmarks.soak

node_modules: package.json
	npm install --silent --no-package-lock --ignore-scripts
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

# Each stamp says that .venv holds the package with these extras.
EXTRAS_test := [test,train,grafana,cluster]
EXTRAS_lint := [lint,test,train,grafana,cluster]
EXTRAS_bench := [bench,test,train,cluster]
.venv/base .venv/test .venv/lint .venv/bench: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.$(EXTRAS_$(@F))'
	touch $@
