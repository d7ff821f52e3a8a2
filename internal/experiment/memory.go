package experiment

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/mem"
)

// AvailableMemory is what trials may use between them, or 0 if that is not known.
func AvailableMemory() (bytes int64) {
	if machine, err := mem.VirtualMemory(); err == nil {
		bytes = int64(machine.Available)
	}
	// A container sees its host's memory. Without a limit the file is absent or says "max".
	text, _ := os.ReadFile("/sys/fs/cgroup/memory.max")
	if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
		bytes = min(bytes, limit)
	}
	return bytes
}

// groups splits the arms so that each group fits in memory together with the baseline.
func (c *contest) groups() (groups [][]*entrant) {
	arms := c.contending()
	size := len(arms)
	if c.Memory > 0 && c.noTurns == "" {
		// A pilot ends before the measured pods exist, and before the heap has grown to its goal.
		const headroom = 1.5
		size = int(float64(c.Memory)/(headroom*float64(c.trialMemory+1))) - 1
	}
	if size < 1 {
		c.noTurns, size = "two trials do not fit in memory together", len(arms)
	}
	for group := range slices.Chunk(arms, size) {
		groups = append(groups, append([]*entrant{c.baseline}, group...))
	}
	return groups
}
