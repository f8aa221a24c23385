# Like the pkg-config files, the CMake package names folders relative to itself.

cmakedir = $(libdir)/cmake/Ramify
cmake_DATA = cmake/RamifyConfig.cmake cmake/RamifyConfigVersion.cmake
EXTRA_DIST += cmake/RamifyConfig.cmake.in cmake/RamifyConfigVersion.cmake.in
CLEANFILES += $(cmake_DATA)

$(cmake_DATA): %: %.in Makefile
	$(AM_V_GEN)$(call fill_in_for,$(cmakedir))
