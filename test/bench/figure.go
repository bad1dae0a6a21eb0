package main

import (
	"fmt"
	"slices"
	"time"
)

// sample is the cost of one run. cpu and peak are 0 for a call within this process.
type sample struct {
	elapsed time.Duration
	cpu     time.Duration
	// peak is the most memory that any one process held, in bytes.
	peak int64
}

func (s sample) String() string {
	if s.peak == 0 {
		return formatTime(s.elapsed)
	}
	return fmt.Sprintf("%s (CPU %s, %s)", formatTime(s.elapsed), formatTime(s.cpu), formatSize(s.peak))
}

// median takes the median of each measure apart.
func median(samples []sample) sample {
	var elapsed, cpu []time.Duration
	var peak []int64
	for _, s := range samples {
		elapsed = append(elapsed, s.elapsed)
		cpu = append(cpu, s.cpu)
		peak = append(peak, s.peak)
	}
	return sample{elapsed: middle(elapsed), cpu: middle(cpu), peak: middle(peak)}
}

func middle[N ~int64](values []N) N {
	slices.Sort(values)
	low := values[(len(values)-1)/2]
	high := values[len(values)/2]
	return (low + high) / 2
}

// A figure words helm-stamp's sample against another, for a table's cell.
type figure func(ours, theirs sample) string

func timesAsFast(ours, theirs sample) string {
	return fmt.Sprintf("%.1f× (%s)", ratio(theirs.elapsed, ours.elapsed), formatTime(ours.elapsed))
}

func timesAsLong(ours, theirs sample) string {
	return fmt.Sprintf("%.2f× (%s)", ratio(ours.elapsed, theirs.elapsed), formatTime(ours.elapsed))
}

func timeAdded(ours, theirs sample) string {
	return fmt.Sprintf("%+.1f ms", ratio(ours.elapsed-theirs.elapsed, time.Millisecond))
}

func bothPeaks(ours, theirs sample) string {
	return formatSize(ours.peak) + " and " + formatSize(theirs.peak)
}

func timeGrowth(full, tenth sample) string {
	return fmt.Sprintf("%s (%.1f×)", formatTime(full.elapsed), ratio(full.elapsed, tenth.elapsed))
}

func memoryGrowth(full, tenth sample) string {
	return fmt.Sprintf("%s (%.1f×)", formatSize(full.peak), ratio(full.peak, tenth.peak))
}

func ratio[N ~int64](a, b N) float64 { return float64(a) / float64(b) }

func formatTime(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", ratio(d, time.Millisecond))
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", ratio(d, time.Millisecond))
	default:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
}

func formatSize(bytes int64) string {
	switch {
	case bytes < 1e6:
		return fmt.Sprintf("%.0f KB", ratio(bytes, 1e3))
	case bytes < 1e7:
		return fmt.Sprintf("%.1f MB", ratio(bytes, 1e6))
	default:
		return fmt.Sprintf("%.0f MB", ratio(bytes, 1e6))
	}
}
