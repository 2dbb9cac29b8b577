# The environment and the compiler cache live outside the checkout, so that a fresh clone reuses them.
LIMNO_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/limno
PRESET ?= release
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

ENV := $(LIMNO_CACHE)/env
BUILD := build/$(PRESET)
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
RUN = env MAVEN_OPTS="$(MAVEN_TRUST) $(MAVEN_OPTS)" PATH="$(ENV)/bin:$(PATH)" JAVA_HOME="$(ENV)/lib/jvm" \
	CCACHE_DIR="$(LIMNO_CACHE)/ccache" CCACHE_BASEDIR="$(CURDIR)" CCACHE_NOHASHDIR=1

# Stamps are named by content: a new clone has new file times, but needs no new environment.
stamp = $(ENV)/.$(1)-$(firstword $(shell cksum $(1) 2>/dev/null))
ENV_READY := $(call stamp,environment.yml)
PYTHON_READY := $(call stamp,requirements.txt)
SKETCHES := 4.1.0
SKETCHES_READY := $(ENV)/.datasketches-$(SKETCHES)
# The environment's JDK has its own certificates; the system's also cover a company's package proxy.
MAVEN_TRUST := $(addprefix -Djavax.net.ssl.trustStore=,$(wildcard /etc/ssl/certs/java/cacerts))
JAVA_READY := tests/java/target/classpath.txt

CXX_FILES = $(shell find $(wildcard include src tests bench examples) -name '*.h' -o -name '*.cc')
FILES ?= $(filter %.cc,$(CXX_FILES))
TARGET ?= limno_cli limno

.PHONY: build demo test corpus bench lint tidy format clean

build: $(BUILD)/build.ninja
	@$(RUN) cmake --build $(BUILD) --parallel $(JOBS) --target $(TARGET)

demo: build
	@$(BUILD)/bin/limno demo

test: TARGET = all
test: build $(PYTHON_READY) $(JAVA_READY)
	$(RUN) ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure --no-tests=error
	$(RUN) LIMNO=$(BUILD)/bin/limno pytest -q tests

# Scans a collection of tables that other implementations wrote, with the checker that comes with it.
UNSUPPORTED := data-evolution blob
corpus: TARGET = limno_cli wire_peer
corpus: build $(PYTHON_READY)
	$(RUN) python $(CORPUS)/check --limno $(BUILD)/bin/limno --without $(UNSUPPORTED)
	$(RUN) python tools/check_wire.py $(BUILD)/bin/wire_peer $(CORPUS)

bench: TARGET = limno_cli $(basename $(notdir $(wildcard bench/*.cc)))
bench: build $(PYTHON_READY) $(JAVA_READY)
	$(RUN) python -m bench $(ONLY:%=--only %) $(ARGS)

lint: tidy $(PYTHON_READY)
	@$(RUN) clang-format --dry-run --Werror $(CXX_FILES)
	$(RUN) python tools/check_rooms.py
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy bench tools

tidy: $(BUILD)/build.ninja
	@$(RUN) cmake --build $(BUILD) --target build.ninja >/dev/null
	@echo $(FILES) | $(RUN) xargs -n 1 -P $(JOBS) clang-tidy --quiet -p $(BUILD) \
		--extra-arg=-isystem"$(ENV)/include" --extra-arg=--sysroot="$$($(ENV)/bin/g++ -print-sysroot)" \
		--extra-arg=--gcc-install-dir="$$(dirname "$$($(ENV)/bin/g++ -print-libgcc-file-name)")"

format: build
	@$(RUN) python tools/options_page.py $(BUILD)/bin/limno >docs/options.md
	@$(RUN) clang-format -i $(CXX_FILES)
	@$(RUN) ruff format --quiet .

clean:
	rm -rf build tests/java/target

$(BUILD)/build.ninja: $(ENV_READY) $(SKETCHES_READY)
	$(RUN) CXX=g++ cmake --preset $(PRESET) -DCMAKE_PREFIX_PATH="$(ENV)"
	@touch $@

$(ENV_READY):
	$(if $(CONDA),,$(error Limno gets its compiler and libraries from conda-forge, but found no micromamba, mamba or \
		conda. Install one: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html))
	rm -rf "$(ENV)"
	"$(CONDA)" env create --yes --quiet --prefix "$(ENV)" --file environment.yml
	@touch $@

# Apache DataSketches is headers only. Its makers package them only in this source release for Python.
$(SKETCHES_READY): $(ENV_READY)
	$(RUN) python -m pip download --quiet --no-deps --no-binary datasketches --dest "$(ENV)/src" datasketches==$(SKETCHES)
	mkdir -p "$(ENV)/include/DataSketches"
	tar -xzf "$(ENV)/src/datasketches-$(SKETCHES).tar.gz" -C "$(ENV)/include/DataSketches" --strip-components=3 \
		$(foreach part,common hll theta,datasketches-$(SKETCHES)/$(part)/include)
	@touch $@

$(PYTHON_READY): $(ENV_READY)
	$(RUN) python -m pip install --quiet --root-user-action=ignore -r requirements.txt
	@touch $@

$(JAVA_READY): $(ENV_READY) tests/java/pom.xml $(shell find tests/java/src -type f)
	$(RUN) mvn --quiet --batch-mode -f tests/java/pom.xml package
	@touch $@
