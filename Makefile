# `make` builds build/kubectl-drarbac and installs nothing.

BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g

NAME := kubectl-drarbac
LIBRARIES := libcurl libssl libcrypto libcjson yaml-0.1
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wwrite-strings -Wundef -Wvla
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# Library headers are system headers, so that the warnings judge this project alone.
LIBRARY_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES)))
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES))
PROJECT_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -pthread -Iinclude $(LIBRARY_CFLAGS)

SOURCES := $(sort $(wildcard src/*/*.c))
EMBEDDED := $(sort $(wildcard src/core/catalog.yaml completions/*))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) $(EMBEDDED:%=$(BUILD)/embedded/%.o)
LIBRARY_OBJECTS := $(filter-out %/cli/main.o,$(OBJECTS))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/test_*.c))

.PHONY: all libraries sanitized unit clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/$(NAME)

libraries:
	@$(PKG_CONFIG) --exists $(LIBRARIES) || { \
		echo 'error: pkg-config does not find all of: $(LIBRARIES)' >&2; \
		echo 'Install their development packages; on Debian, scripts/install-packages.sh does.' >&2; \
		exit 1; }

$(BUILD)/$(NAME): $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/obj/%.o: %.c | libraries
	@mkdir -p $(@D)
	$(CC) $(PROJECT_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/embedded/%.o: % scripts/embed.sh
	@mkdir -p $(@D)
	scripts/embed.sh $< >$(@:.o=.c)
	$(CC) $(CFLAGS) -c -o $@ $(@:.o=.c)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) \
		$(shell $(PKG_CONFIG) --libs cmocka) $(LDLIBS)

sanitized:
	$(MAKE) BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' all

unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

clean:
	rm -rf $(BUILD) dist

-include $(wildcard $(BUILD)/obj/*/*/*.d)
