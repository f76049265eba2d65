PYTHON ?= python3
RUN := .venv/bin
DEV := .venv-dev/bin

.PHONY: run test lint clean

# Rederive and generate, then check what was generated and the notes' own formulas.
# Those carry the wiki's slip, so that check must end with status 1.
run: $(RUN)/.installed
	$(RUN)/derive show univariate --format markdown
	$(RUN)/derive show quadratic --format markdown
	$(RUN)/derive build
	$(RUN)/derive check generated/latex
	$(RUN)/derive check derive/deriving/catalog/notes; test $$? -eq 1
	@echo "Done. The wrong step above is the wiki's own slip. The LaTeX and kernels are in generated/."

test: $(DEV)/.installed
	$(DEV)/python -m pytest -q -n auto

lint: $(DEV)/.installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports
	$(DEV)/derive build --check

clean:
	rm -rf .venv .venv-dev

$(RUN)/.installed: PACKAGE := .
$(DEV)/.installed: PACKAGE := .[dev]
$(RUN)/.installed $(DEV)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("derive needs Python 3.11 or later; try make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv $(dir $(@D))
	$(@D)/python -m pip install --quiet --disable-pip-version-check --editable '$(PACKAGE)'
	@touch $@
