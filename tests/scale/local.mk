# `make check-scale`: the engine on 1,024 simulated ranks. See doc/scale.md.

SMPICC = smpicc
SMPIRUN = smpirun
SCALE_RANKS = 1024
# Filters the list of hosts: `sort` or `shuf` scatters neighbouring ranks over the switches.
SCALE_PLACEMENT = cat

scale_sources = tests/scale/exchange.c tests/scale/main.c tests/scale/meter.c tests/scale/meter.h \
	tests/scale/multicast.c tests/scale/node.c tests/scale/node.h tests/scale/shortcuts.c \
	tests/scale/trials.h
scale_inputs = $(scale_sources) $(engine_sources) \
	$(filter src/link/% src/exchange/% src/endpoint/calibration.% src/endpoint/switches.%, \
		$(src_libcore_la_SOURCES))
scale_objects = $(patsubst %.c,tests/scale/objects/%.o,$(sort $(filter %.c,$(scale_inputs))))
EXTRA_DIST += $(scale_sources) tests/scale/fat-tree.xml
CLEANFILES += $(scale_objects) tests/scale/simulation tests/scale/hosts

.PHONY: check-scale have-simgrid
have-simgrid:
	@command -v $(SMPICC) >/dev/null || $(srcdir)/build-aux/install-packages libsimgrid-dev

tests/scale/objects/src/%.o: scale_metering = -fsanitize-coverage=trace-pc
$(scale_objects): tests/scale/objects/%.o: %.c $(filter %.h,$(scale_inputs)) | have-simgrid
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(SMPICC) $(AM_CPPFLAGS) -DSMPI_NO_OVERRIDE_MALLOC $(AM_CFLAGS) \
		-g -O2 $(scale_metering) -c $< -o $@

tests/scale/simulation: $(scale_objects)
	$(AM_V_CCLD)$(SMPICC) $(scale_objects) -lm -o $@ \
		-Wl,-Bsymbolic,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray \
		-Wl,--wrap=MPI_Iallreduce,--wrap=MPI_Isend,--wrap=MPI_Testsome

# The ranks share static variables.
scale_settings = smpi/privatization:no contexts/stack-size:256
# Links carry what they say: SMPI's default factors describe TCP on Gigabit Ethernet.
scale_settings += network/model:CM02 network/TCP-gamma:0 network/crosstraffic:0
# Only starting a send takes processor time, so that runs repeat exactly.
scale_settings += smpi/simulate-computation:no smpi/ois:0:2.5e-7:0 smpi/iprobe:0 smpi/test:0 \
	smpi/wtime:0
# Messages up to 4 KiB leave without waiting for their receive.
scale_settings += smpi/async-small-thresh:4096 smpi/send-is-detached-thresh:4096
# The default sends a message between every two ranks.
scale_settings += smpi/allgather:bruck
# Events this close are taken together, which spares the simulator much work.
scale_settings += surf/precision:2.5e-7

# Without the tunables, most of the time goes to giving segments' pages back and taking them again.
check-scale: tests/scale/simulation
	seq -f host%g 0 1023 | $(SCALE_PLACEMENT) >tests/scale/hosts
	RAMIFY_SWITCHES=$$(seq 0 32 1023 | awk '{ printf "host[%d-%d];", $$1, $$1 + 31 }') \
	GLIBC_TUNABLES=glibc.malloc.mmap_threshold=4194304:glibc.malloc.trim_threshold=4294967295 \
		$(SMPIRUN) -np $(SCALE_RANKS) -platform $(srcdir)/tests/scale/fat-tree.xml \
		-hostfile tests/scale/hosts $(scale_settings:%=--cfg=%) --log=root.thres:warning $<
