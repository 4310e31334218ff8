PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
UNITDIR ?= $(PREFIX)/lib/systemd/system
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
CFLAGS ?= -O2 -Wall -Wextra

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
RELEASE := $(CARGO_TARGET_DIR)/release
SOURCES := Cargo.toml Cargo.lock $(shell find spirv core backend-* remote capi cli -type f)
STAGE := $(CURDIR)/build/stage

RUN_PACKAGES := build-essential pkg-config glslc libvulkan1 mesa-vulkan-drivers
DEMO_PACKAGES := $(RUN_PACKAGES) libpng-dev
TEST_PACKAGES := $(DEMO_PACKAGES) libegl-dev libgles-dev libegl-mesa0 libgl1-mesa-dri iproute2 openmpi-bin libopenmpi-dev \
	glslang-tools spirv-tools vulkan-validationlayers ocl-icd-libopencl1 pocl-opencl-icd \
	libhsa-runtime-dev libamd-comgr2 rocm-device-libs clang-15 lld-15 clang-19 lld-19

.PHONY: all install uninstall demo test bench fuzz header clean

all: $(RELEASE)/libgpuproxy.so

# A file, not a phony target, so that `sudo make install` after `make` does not need cargo.
$(RELEASE)/libgpuproxy.so: $(SOURCES)
	$(CARGO) build --release --locked -p gpuproxy -p gpuproxy-cli
	@touch $@

install: all
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(DESTDIR)$(INCLUDEDIR)" "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(UNITDIR)"
	install -m 755 $(RELEASE)/gpuproxy "$(DESTDIR)$(BINDIR)"
	sed 's|@BINDIR@|$(BINDIR)|' cli/gpuproxy@.service >"$(DESTDIR)$(UNITDIR)/gpuproxy@.service"
	install -m 755 $(RELEASE)/libgpuproxy.so "$(DESTDIR)$(LIBDIR)/libgpuproxy.so.1.$(VERSION)"
	ln -sf libgpuproxy.so.1.$(VERSION) "$(DESTDIR)$(LIBDIR)/libgpuproxy.so.1"
	ln -sf libgpuproxy.so.1 "$(DESTDIR)$(LIBDIR)/libgpuproxy.so"
	install -m 644 $(RELEASE)/libgpuproxy.a "$(DESTDIR)$(LIBDIR)"
	install -m 644 include/gpuproxy.h "$(DESTDIR)$(INCLUDEDIR)"
	scripts/pkg-config-file "$(PREFIX)" "$(LIBDIR)" "$(INCLUDEDIR)" $(VERSION) >"$(DESTDIR)$(LIBDIR)/pkgconfig/gpuproxy.pc"
	@if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then ldconfig; fi

uninstall:
	rm -f "$(DESTDIR)$(LIBDIR)"/libgpuproxy.* "$(DESTDIR)$(LIBDIR)/pkgconfig/gpuproxy.pc" "$(DESTDIR)$(INCLUDEDIR)/gpuproxy.h" \
		"$(DESTDIR)$(BINDIR)/gpuproxy" "$(DESTDIR)$(UNITDIR)/gpuproxy@.service"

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
	$(CARGO) fuzz run --sanitizer none translate build/corpus -- -max_total_time=$(or $(SECONDS),600) -timeout=5 -rss_limit_mb=1024
	$(CARGO) fuzz run --sanitizer none decode -- -max_total_time=$(or $(SECONDS),60) -timeout=5 -rss_limit_mb=1024

header:
	GPUPROXY_WRITE_HEADER=1 $(CARGO) test -p gpuproxy --test header

clean:
	rm -rf build
	$(CARGO) clean
