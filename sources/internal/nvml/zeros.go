//go:build linux && cgo

package nvml

/*
#define _GNU_SOURCE
#include <link.h>
#include <string.h>

typedef struct { void *start; size_t size; } span;

static int find_bss(struct dl_phdr_info *object, size_t size, void *found) {
	const char *name = strrchr(object->dlpi_name, '/');
	if (!name || !strstr(name, "libnvidia-ml.so")) return 0;
	for (const ElfW(Phdr) *h = object->dlpi_phdr; h < object->dlpi_phdr + object->dlpi_phnum; h++)
		if (h->p_type == PT_LOAD && h->p_memsz > h->p_filesz)
			*(span *)found = (span){(void *)(object->dlpi_addr + h->p_vaddr + h->p_filesz), h->p_memsz - h->p_filesz};
	return 1;
}

// nvml_bss is the part of the loaded library's variables that no file backs.
static span nvml_bss(void) {
	span found = {0};
	dl_iterate_phdr(find_bss, &found);
	return found;
}
*/
import "C"

import (
	"bytes"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// releaseZeros gives back the RAM of NVML's empty tables. Init clears 13 MiB of
// them, and so makes them resident, though one GPU fills only a few pages.
//
// A released page still reads as zeros, and comes back if it is written. A write
// between the test and the release would be lost, so no call may be under way.
// Init does leave a thread running, but that is libcuda's, which has its own tables.
// Where the kernel refuses, the pages only stay.
func releaseZeros() {
	bss, blank := C.nvml_bss(), make([]byte, os.Getpagesize())
	pages := wholePages(unsafe.Slice((*byte)(bss.start), bss.size), len(blank))
	_ = unix.Madvise(pages, unix.MADV_NOHUGEPAGE) // Or else khugepaged fills the holes again.
	for page := range slices.Chunk(pages, len(blank)) {
		if bytes.Equal(page, blank) {
			_ = unix.Madvise(page, unix.MADV_DONTNEED)
		}
	}
}

func wholePages(memory []byte, size int) []byte {
	toBoundary := int(-uintptr(unsafe.Pointer(unsafe.SliceData(memory))) % uintptr(size))
	memory = memory[min(toBoundary, len(memory)):]
	return memory[:len(memory)-len(memory)%size]
}
