package main

import (
	"strings"

	"github.com/helm-stamp/helm-stamp/test/testenv"
)

// yqImages finds less than list-images does: only the fields that are named image.
const yqImages = `.. | select(tag == "!!map" and has("image")) | .image | select(tag == "!!str")`

func reviewSuite(b *bench) error {
	yq, err := testenv.FindTool("yq")
	if err != nil {
		return err
	}
	helms, err := b.loadHelms()
	if err != nil {
		return err
	}
	// Helm only starts the plugin, so one of them is enough.
	newest := helms[len(helms)-1]
	return b.eachStream(func(s stream) error {
		b.compareListImages(newest, s, yq)
		return b.compareDiffFiles(newest, s)
	})
}

// listsImages expects every container's image, however its registry is spelled out.
func listsImages(in inventory) []check {
	var checks []check
	for _, image := range in.images {
		lastPart := image[strings.LastIndex(image, "/")+1:]
		checks = append(checks, prints(1, lastPart))
	}
	return checks
}

func (b *bench) compareListImages(h helm, s stream, yq string) {
	listing := h.command().expecting(listsImages(s.inventory)...)
	listing.stdin = s.path
	binary := listing.with("helm-stamp", "list-images")
	plugin := listing.with("helm", "stamp", "list-images")
	library := &call{input: s.text, do: listImages, checks: listing.checks}
	withYQ := listing.with(yq, yqImages)

	b.compare(interleaved, inColumn(s.title,
		comparison{row: "`helm-stamp list-images`: times as fast as yq", ours: binary, theirs: withYQ, show: timesAsFast},
		comparison{row: "`helm stamp list-images`: times as fast as yq", ours: plugin, theirs: withYQ, show: timesAsFast},
		comparison{row: "`ListImages` in Go: times as fast as yq", ours: library, theirs: withYQ, show: timesAsFast},
	)...)
}

// compareDiffFiles has no peer, because helm-diff compares charts and releases but not files.
func (b *bench) compareDiffFiles(h helm, s stream) error {
	filter, _, err := b.filterPair(oneLabel, s)
	if err != nil {
		return err
	}
	labelled, err := filter.output(b)
	if err != nil {
		return err
	}
	labelledPath, err := b.file(streamFile, string(labelled))
	if err != nil {
		return err
	}
	args := []string{"diff", "files", s.path, labelledPath, "--detailed-exitcode"}
	binary := h.command("helm-stamp").with(args...)
	plugin := h.command("helm", "stamp").with(args...)
	// The Markdown gives a change that all objects share only once.
	shared := prints(1, labelValue)

	text := binary.findingChanges(prints(s.objects, changedMark))
	markdown := binary.with("--output=markdown").findingChanges(shared)
	pluginMarkdown := plugin.with("--output=markdown").findingChanges(shared)
	library := &call{input: string(labelled), do: markdownAgainst(s.text), checks: []check{shared}}

	b.compare(interleaved, inColumn(s.title,
		comparison{row: "`helm-stamp diff files`, every object changed", ours: text},
		comparison{row: "`helm-stamp diff files --output markdown`", ours: markdown},
		comparison{row: "`helm stamp diff files --output markdown`", ours: pluginMarkdown},
		comparison{row: "`compare.Streams` and its Markdown, in Go", ours: library},
	)...)
	return nil
}
