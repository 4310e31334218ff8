PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
UNITDIR ?= $(PREFIX)/lib/systemd/system
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
CFLAGS ?= -O2 -Wall -Wextra

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
RELEASE := $(CARGO_TARGET_DIR)/release
SOURCES := Cargo.toml Cargo.lock $(shell find spirv core backend-* remote capi cli -type f)
STAGE := $(CURDIR)/build/stage

RUN_PACKAGES := build-essential pkg-config glslc libvulkan1 mesa-vulkan-drivers
DEMO_PACKAGES := $(RUN_PACKAGES) libpng-dev cmake
TEST_PACKAGES := $(DEMO_PACKAGES) libegl-dev libgles-dev libegl-mesa0 libgl1-mesa-dri iproute2 openmpi-bin libopenmpi-dev \
	glslang-tools spirv-tools vulkan-validationlayers ocl-icd-libopencl1 pocl-opencl-icd \
	libhsa-runtime-dev libamd-comgr2 rocm-device-libs clang-15 lld-15 clang-19 lld-19 \
	meson ninja-build abigail-tools doxygen

.PHONY: all install install-runtime install-development install-tool uninstall demo test bench fuzz deb header abi reference chart clean

all: $(RELEASE)/libgpuproxy.so

# A file, not a phony target, so that `sudo make install` after `make` does not need cargo.
$(RELEASE)/libgpuproxy.so: $(SOURCES)
	$(CARGO) build --release --locked -p libgpuproxy -p gpuproxy-cli
	@touch $@

TOOL := $(RELEASE)/gpuproxy
CMAKEDIR := $(LIBDIR)/cmake/gpuproxy
BASH_COMPLETIONS := $(DATADIR)/bash-completion/completions/gpuproxy
ZSH_COMPLETIONS := $(DATADIR)/zsh/site-functions/_gpuproxy
FISH_COMPLETIONS := $(DATADIR)/fish/vendor_completions.d/gpuproxy.fish
# Installs standard input as a file.
PUT := install -D -m 644 /dev/stdin

install: install-runtime install-development install-tool
	@if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then ldconfig; fi

install-runtime: all
	install -D -m 644 $(RELEASE)/libgpuproxy.so "$(DESTDIR)$(LIBDIR)/libgpuproxy.so.1.$(VERSION)"
	ln -sf libgpuproxy.so.1.$(VERSION) "$(DESTDIR)$(LIBDIR)/libgpuproxy.so.1"

install-development: all
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(RELEASE)/libgpuproxy.a
	ln -sf libgpuproxy.so.1 "$(DESTDIR)$(LIBDIR)/libgpuproxy.so"
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" include/gpuproxy.h include/gpuproxy.hpp
	scripts/pkg-config-file "$(PREFIX)" "$(LIBDIR)" "$(INCLUDEDIR)" $(VERSION) | $(PUT) "$(DESTDIR)$(LIBDIR)/pkgconfig/gpuproxy.pc"
	install -D -m 644 -t "$(DESTDIR)$(CMAKEDIR)" cmake/*.cmake
	sed "s|@HEADERS_FROM_LIBDIR@|$$(realpath -m --relative-to="$(DESTDIR)$(LIBDIR)" "$(DESTDIR)$(INCLUDEDIR)")|" \
		cmake/gpuproxyConfig.cmake.in | $(PUT) "$(DESTDIR)$(CMAKEDIR)/gpuproxyConfig.cmake"
	sed 's|@VERSION@|$(VERSION)|' cmake/gpuproxyConfigVersion.cmake.in | $(PUT) "$(DESTDIR)$(CMAKEDIR)/gpuproxyConfigVersion.cmake"

install-tool: all
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(TOOL)
	sed 's|@BINDIR@|$(BINDIR)|' cli/gpuproxy@.service | $(PUT) "$(DESTDIR)$(UNITDIR)/gpuproxy@.service"
	umask 022 && $(TOOL) man "$(DESTDIR)$(DATADIR)/man/man1"
	$(TOOL) completions bash | $(PUT) "$(DESTDIR)$(BASH_COMPLETIONS)"
	$(TOOL) completions zsh | $(PUT) "$(DESTDIR)$(ZSH_COMPLETIONS)"
	$(TOOL) completions fish | $(PUT) "$(DESTDIR)$(FISH_COMPLETIONS)"

uninstall:
	rm -f "$(DESTDIR)$(LIBDIR)"/libgpuproxy.* "$(DESTDIR)$(LIBDIR)/pkgconfig/gpuproxy.pc" "$(DESTDIR)$(INCLUDEDIR)"/gpuproxy.h \
		"$(DESTDIR)$(INCLUDEDIR)"/gpuproxy.hpp "$(DESTDIR)$(BINDIR)/gpuproxy" "$(DESTDIR)$(UNITDIR)/gpuproxy@.service" \
		"$(DESTDIR)$(DATADIR)"/man/man1/gpuproxy.1 "$(DESTDIR)$(DATADIR)"/man/man1/gpuproxy-*.1 \
		"$(DESTDIR)$(BASH_COMPLETIONS)" "$(DESTDIR)$(ZSH_COMPLETIONS)" "$(DESTDIR)$(FISH_COMPLETIONS)"
	rm -rf "$(DESTDIR)$(CMAKEDIR)"

deb: all
	@scripts/need-packages dpkg-dev
	scripts/build-debs $(VERSION) build/deb

demo:
	@scripts/need-packages $(DEMO_PACKAGES)
	@$(MAKE) --silent install PREFIX="$(STAGE)"
	glslc -O examples/mandelbrot.comp -o build/mandelbrot.spv
	$(CC) $(CFLAGS) examples/mandelbrot.c -o build/mandelbrot -Wl,-rpath,'$$ORIGIN/stage/lib' \
		-Ibuild/stage/include -Lbuild/stage/lib -lgpuproxy $$(pkg-config --cflags --libs libpng)
	build/mandelbrot build/mandelbrot.spv build/mandelbrot.png

test:
	@scripts/need-packages $(TEST_PACKAGES)
	tests/run

bench:
	@scripts/need-packages $(RUN_PACKAGES)
	$(CARGO) run --release --locked -p gpuproxy-bench -- $(ARGS)

# Needs cargo-fuzz. Building the tests compiles the kernels that seed it.
fuzz:
	$(CARGO) build -p gpuproxy-tests
	mkdir -p build/corpus && find $(CARGO_TARGET_DIR)/debug/build/gpuproxy-tests-* -name "*.spv" -exec cp {} build/corpus \;
	$(CARGO) fuzz run --features fuzzing --sanitizer none translate build/corpus -- -max_total_time=$(or $(SECONDS),600) -timeout=5 -rss_limit_mb=1024
	$(CARGO) fuzz run --features fuzzing --sanitizer none decode -- -max_total_time=$(or $(SECONDS),60) -timeout=5 -rss_limit_mb=1024

header:
	GPUPROXY_WRITE_HEADER=1 $(CARGO) test -p gpuproxy --test header

abi: all
	tests/abi/run $(RELEASE)/libgpuproxy.so --accept

reference:
	@scripts/need-packages doxygen
	mkdir -p build && doxygen docs/Doxyfile
	@echo "Open build/reference/index.html"

chart:
	$(CARGO) run --locked --quiet -p gpuproxy-bench -- --chart docs/performance.md >docs/speed.svg
	$(CARGO) run --locked --quiet -p gpuproxy-bench -- --plot docs/sweep.md >docs/sweep.svg
	@$(CARGO) run --locked --quiet -p gpuproxy-bench -- --summary docs/sweep.md

clean:
	rm -rf build
	$(CARGO) clean
