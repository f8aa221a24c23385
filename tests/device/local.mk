# Device memory: libramify on the stand-in always, and the rest where StarPU has CUDA.

stand_in_sources = tests/device/memory.c tests/device/mpi_layer.c
device_headers = tests/device/bytes.h tests/device/runtime.h tests/device/stand_in.h

unit_tests += tests/unit/device
scripts += tests/device.t
check_PROGRAMS += tests/device/buffers
tests_device_buffers_SOURCES = tests/device/buffers.c $(stand_in_sources) $(device_headers)
tests_device_buffers_LDADD = src/libramify.la
tests_device_buffers_LDFLAGS = -export-dynamic

EXTRA_DIST += build-aux/check-cuda build-aux/check-hip tests/cuda.t tests/cuda/cholesky.c \
	tests/cuda/gpu_case.h tests/cuda/handles.c tests/cuda/starpu_runtime.c tests/cuda/timing.c

.PHONY: check-cuda check-device check-hip
check-cuda check-hip: check-%:
	$(srcdir)/build-aux/check-$* $*

if STARPU_GPU_DIRECT
cuda_programs = tests/cuda/cholesky tests/cuda/handles tests/cuda/timing
CLEANFILES += $(cuda_programs) tests/cuda/buffers tests/cuda/stand-in.so

$(cuda_programs): %: %.c tests/cuda/gpu_case.h tests/backend/case.h $(device_headers)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) -fPIC $(LDFLAGS) $< -o $@ $(stock_libs) $(CUDART_LIBS) -lm

tests/cuda/buffers: tests/device/buffers.c $(device_headers) src/libramify.la
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) -fPIC $(LDFLAGS) $< -o $@ -Lsrc/.libs -lramify \
		-Wl,-rpath,'$(abs_builddir)/src/.libs' $(CUDART_LIBS)

tests/cuda/stand-in.so: $(stand_in_sources) tests/cuda/starpu_runtime.c $(device_headers)
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(COMPILE) -fPIC -shared $(LDFLAGS) $(filter %.c,$^) -o $@

check-device: all $(cuda_programs) tests/cuda/buffers tests/cuda/stand-in.so
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS check_PROGRAMS= check_DATA= check_LTLIBRARIES= \
		TESTS=tests/cuda.t TEST_SUITE_LOG=cuda-suite.log
endif
