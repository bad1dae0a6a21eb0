package main

import "fmt"

// shapes are the ways that input can grow. Each gives its stream and rules at scale 1 or 10.
var shapes = []struct {
	name     string
	generate func(scale int) (stream, rules string, checks []check)
}{
	{"a 50 MB stream", func(scale int) (string, string, []check) {
		return apps("app", 500*scale) + repeat(10*scale, func(i int) string { return crd(i, 400_000) }), "", nil
	}},
	{"50,000 small objects", func(scale int) (string, string, []check) {
		return repeat(5000*scale, func(i int) string { return configMap(fmt.Sprint("small-", i), "  key: value\n") }), "", nil
	}},
	{"one 20 MB document", func(scale int) (string, string, []check) {
		return crd(0, 2_000_000*scale), "", nil
	}},
	{"1,000 rules on 400 objects", func(scale int) (string, string, []check) {
		rules := repeat(100*scale, func(i int) string {
			return fmt.Sprintf("  - {match: {kind: Deployment, name: app-%d}, podLabels: {rule-%d: by-rule}}\n", i%100, i)
		})
		return apps("app", 100), "rules:\n" + rules, []check{prints(100*scale, "by-rule")}
	}},
}

func growthSuite(b *bench) error {
	for _, shape := range shapes {
		var jobs []command
		for _, scale := range []int{10, 1} {
			text, rules, checks := shape.generate(scale)
			s, err := b.newStream(shape.name, text)
			if err != nil {
				return err
			}
			job := b.filter(s)
			job.checks = append(job.checks, checks...)
			if rules != "" {
				if job.dir, err = b.folder(files{"helm-stamp.yaml": rules}); err != nil {
					return err
				}
			}
			jobs = append(jobs, job)
		}
		b.compare(shape.name, jobs[0], peer{"a tenth of it", jobs[1], within(10).andMemory(10)})
	}
	return nil
}
