# make            build build/kubectl-drarbac; installs nothing
# make install    copy it, its manual and its completions under $(DESTDIR)$(PREFIX)
# make demo       show it at work on a throw-away API server
# make test       run the unit and end-to-end tests
# make test-sanitized  run them under the address, undefined-behaviour and thread sanitizers
# make conformance  compare it with real tools, such as flux
# make lint       run the linters
# make fuzz       fuzz the parsers
# make bench      measure the release binary beside kubectl
# make dist       build the release archives and the krew manifest in dist/
# make distcheck  run those archives
#
# From `demo` on, each installs the packages that it lacks, and says so first.

BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

PREFIX ?= /usr/local
# zsh, fish and dash pass PREFIX=~/x on with its tilde.
override PREFIX := $(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(subst ^~,$(HOME),^$(PREFIX)),$(PREFIX))
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

NAME := kubectl-drarbac
LIBRARIES := libcurl libssl libcrypto libcjson yaml-0.1
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wwrite-strings -Wundef -Wvla
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# Library headers are system headers, so that the warnings judge this project alone.
LIBRARY_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES))
# Elsewhere iconv is part of the C library.
ifeq ($(shell uname -s),Darwin)
LDLIBS += -liconv
endif
PROJECT_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -pthread -Iinclude $(LIBRARY_CFLAGS)

SOURCES := $(filter-out src/catalog/packer.c,$(sort $(wildcard src/*/*.c src/*/*/*.c)))
CATALOG := $(sort $(wildcard src/catalog/data/*.yaml))
EMBEDDED := $(BUILD)/catalog.packed $(BUILD)/own-words src/install/fields.yaml \
	$(sort $(wildcard completions/*))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(EMBEDDED:%=$(BUILD)/embedded/%.o)
# The build runs this program, so a cross build names one that was made for this machine.
PACKER ?= $(BUILD)/packer
PACKER_OBJECTS := $(BUILD)/obj/src/catalog/packer.o $(filter $(BUILD)/obj/src/base/%,$(OBJECTS))
LIBRARY_OBJECTS := $(filter-out %/cli/main.o,$(OBJECTS))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))

.PHONY: all libraries sanitized unit sanitized-unit threaded-unit objects print-cflags install uninstall \
	test test-sanitized conformance demo fuzz bench lint dist distcheck clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/$(NAME)

libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { \
		echo 'error: pkg-config does not find all of: $(LIBRARIES)' >&2; \
		echo 'Install their development packages; on Debian, scripts/install-packages.sh does.' >&2; \
		exit 1; }

$(BUILD)/$(NAME): $(OBJECTS)
$(BUILD)/packer: $(PACKER_OBJECTS)
$(BUILD)/$(NAME) $(BUILD)/packer:
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/catalog.packed: $(PACKER) $(CATALOG)
	@mkdir -p $(@D)
	$(PACKER) $(CATALOG) >$@

$(BUILD)/own-words: $(SOURCES) $(wildcard include/drarbac/*/*.h) $(CATALOG) scripts/own-words.sh
	@mkdir -p $(@D)
	@scripts/own-words.sh $(filter-out %.sh,$^) >$@

$(BUILD)/embedded/%.o: % scripts/embed.sh
	@mkdir -p $(@D)
	scripts/embed.sh $< >$(@:.o=.c)
	$(CC) $(CFLAGS) -c -o $@ $(@:.o=.c)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) \
		$(shell $(PKG_CONFIG) --libs cmocka) $(LDLIBS)

$(BUILD)/conformance/%: $(BUILD)/obj/tests/conformance/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' all

sanitized-unit:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' unit

threaded-unit:
	$(MAKE) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' $(BUILD)/threads/unit/test_threads
	$(BUILD)/threads/unit/test_threads

unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

# For scripts/lint.sh.
objects: $(OBJECTS) $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/*/*.c))

print-cflags:
	@echo $(PROJECT_CFLAGS)

# Calls the function $(1) with the mode, the file and the folder of all that is installed.
define each_installed
	$(call $(1),755,$(BUILD)/$(NAME),$(BINDIR))
	$(call $(1),755,completions/kubectl_complete-drarbac,$(BINDIR))
	$(call $(1),644,man/$(NAME).1,$(MANDIR)/man1)
	$(call $(1),644,completions/$(NAME).bash,$(DATADIR)/bash-completion/completions)
	$(call $(1),644,completions/_$(NAME),$(DATADIR)/zsh/site-functions)
	$(call $(1),644,completions/$(NAME).fish,$(DATADIR)/fish/vendor_completions.d)
endef
install_file = umask 022 && mkdir -p "$(DESTDIR)$(3)" && install -m $(1) $(2) "$(DESTDIR)$(3)"
remove_file = rm -f "$(DESTDIR)$(3)/$(notdir $(2))"

install: all
	$(call each_installed,install_file)

uninstall:
	$(call each_installed,remove_file)

test conformance demo fuzz lint:
	@scripts/$@.sh

test-sanitized:
	@scripts/test.sh --sanitized

bench:
	@scripts/bench.sh $(CASES)

dist:
	@scripts/dist/build.sh

distcheck:
	@scripts/dist/check.sh

clean:
	rm -rf $(BUILD) dist

-include $(wildcard $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
