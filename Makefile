# Needs only Rust and Python 3.11 or later. Everything is installed into .venv* folders here.

PYTHON ?= python3
BIN := .venv-test/bin
RELEASE := .venv/bin
EXAMPLES := $(or $(CARGO_TARGET_DIR),target)/release/examples
CARGO_FLAGS := --locked --workspace --profile tested
SOURCES := Cargo.toml Cargo.lock pyproject.toml \
	$(shell find crates python -type f -not -path '*/__pycache__/*')

.PHONY: demo test test-services lint audit docs calibrate scorecard references bench bench-metrics clean

demo: .venv/veridic.stamp
	$(RELEASE)/veridic demo

test: .venv-test/test.stamp .venv-test/veridic.stamp .venv-pandas2/pandas2.stamp
	cargo test $(CARGO_FLAGS)
	VERIDIC_PANDAS2_PYTHON="$(CURDIR)/.venv-pandas2/bin/python" $(BIN)/pytest -n auto --dist loadfile $(ARGS)

# Also needs actionlint, shellcheck, Node, R, Julia, a C++ compiler, Chromium, PostgreSQL, SeaweedFS,
# docker-compose, and podman with runc and runsc.
test-services: .venv-test/test.stamp .venv-test/veridic.stamp .venv-frameworks/frameworks.stamp
	$(BIN)/pytest -m services tests/services $(ARGS)
	VERIDIC_BIN="$(CURDIR)/$(BIN)/veridic" PYTHONPATH=python \
		.venv-frameworks/bin/pytest -m services tests/frameworks $(ARGS)

# mypy takes one folder at a time, since two crates may use the same module name.
lint: .venv-test/test.stamp .venv-test/lint.stamp
	cargo fmt --all --check
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	for folder in python bench $(wildcard crates/*/python); do $(BIN)/mypy $$folder || exit; done
	cargo clippy $(CARGO_FLAGS) --all-targets -- -D warnings

# Needs cargo-deny. Advisories come from RustSec's repository, so CI runs CHECKS="licenses bans sources".
audit:
	cargo deny --locked check $(CHECKS)

docs: .venv-docs/docs.stamp
	.venv-docs/bin/mkdocs build --strict

calibrate: .venv-test/test.stamp .venv/veridic.stamp
	cargo run --release -p veridic-strategy --example calibrate
	cargo run --release -p veridic-discover --example calibrate_discover
	cargo run --release -p veridic-returns --example calibrate_returns
	cargo run --release -p veridic-quotes --example calibrate_quotes
	cargo run --release -p veridic-monitor --example calibrate_monitor
	cargo run --release -p veridic-alpha --example calibrate_alpha
	cargo run --release -p veridic-repair --example calibrate_repair
	$(BIN)/python tests/repair_traps.py $(RELEASE)/veridic
	VERIDIC_CASES=50 cargo test --release -p veridic-claims calibration -- --nocapture

# `make scorecard SECTIONS=examples` runs one section. ARGS=--resume goes on with one that was stopped.
OUTSIDE := labels indicators indicators-peer examples
SIMULATIONS := single grid models discover repair returns quotes monitor alpha scripts validity
SECTIONS ?= traps traps-peer projects $(OUTSIDE) $(SIMULATIONS)
scorecard: .venv-test/test.stamp .venv/veridic.stamp \
		$(if $(filter $(OUTSIDE),$(SECTIONS)),.venv-outside/outside.stamp) \
		$(if $(filter %-peer,$(SECTIONS)),.venv-bench/bench.stamp)
	$(foreach section,$(SECTIONS),PYTHONPATH=tests \
		.venv$(if $(filter $(OUTSIDE),$(section)),-outside,-test)/bin/python -m scorecard $(section) $(ARGS) &&) true

# Rewrites the metrics' test vectors from the outside libraries.
references: .venv-references/references.stamp
	PYTHONPATH=tests .venv-references/bin/python -W ignore -m references

# Times every metric beside its library. `make bench` ends with it.
bench-metrics: .venv-references/references.stamp
	cargo build --locked --release -p veridic-metrics --example time_metrics
	PYTHONPATH=tests .venv-references/bin/python -W ignore -m references.timing \
		$(EXAMPLES)/time_metrics $(ARGS)

# `make bench ARGS="--row million"` runs one row.
bench: .venv/veridic.stamp .venv-bench/bench.stamp
	cargo build --locked --release -p veridic-table --example load_bars
	.venv-bench/bin/python bench/run.py --veridic $(RELEASE)/veridic \
		--loader $(EXAMPLES)/load_bars $(ARGS)
	$(if $(filter-out --save,$(ARGS)),,$(MAKE) bench-metrics ARGS=$(ARGS))

clean:
	cargo clean
	rm -rf .venv .venv-* site

# pip reads dependency groups from version 25.1 on.
$(patsubst %,.venv%/pyvenv.cfg,-test -pandas2 -bench -frameworks -outside -docs -references) .venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11+ is needed: set PYTHON")'
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet 'pip>=25.1'

# Builds the wheel, with the release binary in it, and installs it as a user would.
.venv/veridic.stamp: $(SOURCES) | .venv/pyvenv.cfg
	@echo "Building Veridic. The first build takes a few minutes."
	$(RELEASE)/python -m pip install --quiet .
	touch $@

# The same from the build that Rust's tests use.
.venv-test/veridic.stamp: $(SOURCES) | .venv-test/test.stamp
	cargo build $(CARGO_FLAGS)
	$(BIN)/python -m pip install --quiet -C build-args='--profile tested' .
	touch $@

# Each of these installs the dependency group of pyproject.toml that it is named after.
.venv-test/test.stamp .venv-test/lint.stamp: | .venv-test/pyvenv.cfg
.venv-pandas2/pandas2.stamp: | .venv-pandas2/pyvenv.cfg
.venv-bench/bench.stamp: | .venv-bench/pyvenv.cfg
.venv-docs/docs.stamp: | .venv-docs/pyvenv.cfg
.venv-references/references.stamp: | .venv-references/pyvenv.cfg
.venv-test/test.stamp .venv-test/lint.stamp .venv-pandas2/pandas2.stamp .venv-bench/bench.stamp \
		.venv-docs/docs.stamp .venv-references/references.stamp: pyproject.toml
	$(@D)/bin/python -m pip install --quiet --group $(basename $(@F))
	touch $@

# Compiling every module of these would take longer than the tests, which import few of them.
.venv-frameworks/frameworks.stamp: pyproject.toml | .venv-frameworks/pyvenv.cfg
	$(@D)/bin/python -m pip install --quiet --no-compile --group frameworks
	touch $@

# smartmoneyconcepts asks for Numba and never uses it. pandas-ta-classic would, in every new process.
.venv-outside/outside.stamp: pyproject.toml | .venv-outside/pyvenv.cfg
	$(@D)/bin/python -m pip install --quiet --group outside
	$(@D)/bin/python -m pip install --quiet --no-deps smartmoneyconcepts==0.0.27
	touch $@

# A virtual environment that was left half made is made again.
.DELETE_ON_ERROR:
