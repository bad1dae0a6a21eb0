package compare_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/helm-stamp/helm-stamp/diffcompat/compare"
)

// TestGrowth counts bytes allocated, which follow the time and are the same on any machine.
func TestGrowth(t *testing.T) {
	each := func(size int, write func(i int) string) []string {
		parts := make([]string, size)
		for i := range parts {
			parts[i] = write(i)
		}
		return parts
	}
	for name, write := range map[string]func(size int, side uint64) string{
		"a List of Secrets": func(size int, side uint64) string {
			return list(each(size, func(i int) string {
				return object("Secret", fmt.Sprint("s", i), fmt.Sprintf("stringData: {k: a && %d}\n", side))
			})...)
		},
		"renames": func(size int, side uint64) string {
			return strings.Join(each(size, func(i int) string {
				return object("ConfigMap", fmt.Sprintf("c%d-%d", side, i), numbered("k%d: v\n", 10))
			}), "")
		},
		"hooks with generated names": func(size int, side uint64) string {
			return strings.Join(each(size, func(i int) string {
				return object("Job", "", fmt.Sprintf("  generateName: j-\n  annotations: {helm.sh/hook: pre-upgrade}\nx: v%d-%d\n", side, i))
			}), "")
		},
		"shuffled lines": func(size int, side uint64) string {
			order := rand.New(rand.NewPCG(side, 0)).Perm(50 * size)
			return configMap("k: |\n" + strings.Join(each(len(order), func(i int) string { return fmt.Sprintln("  line", order[i]) }), ""))
		},
	} {
		t.Run(name, func(t *testing.T) {
			cost := func(size int) uint64 {
				deployed, next := write(size, 1), write(size, 2)
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				report(t, deployed, next, compare.Options{FindRenames: 0.5}, whole)
				runtime.ReadMemStats(&after)
				return after.TotalAlloc - before.TotalAlloc
			}
			if small, large := cost(40), cost(400); large > 16*small {
				t.Errorf("ten times the input costs %d times the memory", large/small)
			}
		})
	}
}
