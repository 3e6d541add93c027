.PHONY: install demo test lint lock

# The first Python on the path that is new enough. To choose one: make PYTHON=python3.12
PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null \
	&& echo $$python && break; done)
BIN := .venv/bin
INSTALLED := .venv/installed

install: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/lepidic demo

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Needs uv. highdicom asks for pyjpegls, which has no wheel from Python 3.14 on; GDCM does its job.
lock:
	uv pip compile pyproject.toml --group dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock
	sed -i.old "s/^pyjpegls==[^ ]*$$/& ; python_version < '3.14'/" requirements.lock
	rm requirements.lock.old

$(INSTALLED): pyproject.toml requirements.lock
	@test -n "$(PYTHON)" || { echo "Lepidic needs Python 3.11 or newer." >&2; exit 1; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing the libraries into .venv. The first time, this takes a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps \
		--requirement requirements.lock --editable .
	@touch $@
