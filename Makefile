# A thin front for CMake. Folders with targets of their own keep them in a targets.mk.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: all clean
all:
	cmake -S . -B build
	cmake --build build -j $(JOBS)

clean:
	rm -rf build

include $(wildcard */targets.mk */*/targets.mk)
